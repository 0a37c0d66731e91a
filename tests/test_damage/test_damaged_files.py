"""A damaged model gives an error that names a file. It never gives another translation."""

import random
import re
import shutil
from contextlib import ExitStack, suppress

import pytest
from support.damage import files_of, flipped, holding, twin_of, unseal
from support.toy_corpus import toy_lines

import smt
from decoder import UserError
from decoder.model.folder import JOURNAL_FILE, Model

pytestmark = pytest.mark.slow

# Translating does not read the first file. The second grows, so no manifest can list it.
NOT_TIED = "before-tuning.yaml", JOURNAL_FILE
LINES = toy_lines(3, seed=7, raw=True)[0]


def translations(model):
    lists = smt.Translator(model, threads=1).nbest(LINES, 2)
    return [(found.text, found.total) for listed in lists for found in listed]


def refusal(work, model):
    with pytest.raises(UserError) as caught:
        work(model)
    return str(caught.value)


def names(message, path):
    """A missing `model.yaml` is named apart from its folder."""
    return str(path.parent) in message and path.name in message


def test_each_file_removed_cut_or_swapped_is_named(twins, whole):
    rng, expected, refused = random.Random(1), translations(whole), set()
    files = files_of(whole)
    for path in files:
        original, twin = path.read_bytes(), twin_of(path, whole, twins[1]).read_bytes()
        for contents in (None, original[: rng.randrange(len(original) * 9 // 10)], twin):
            with holding(path, contents):
                if contents == original or path.name in NOT_TIED:
                    assert translations(whole) == expected
                    continue
                message = refusal(translations, whole)
                assert names(message, path), message
                refused.add(path)
    assert len(refused) == len(files) - len(NOT_TIED) > 100


def test_model_yaml_cut_at_any_line_is_refused(whole):
    path = whole / "model.yaml"
    text = path.read_bytes().split(b"\n#")[0]  # Only a comment follows the last setting.
    for line_end in re.finditer(b"\n", text):
        with holding(path, text[: line_end.end()]), pytest.raises(UserError, match=r"model\.yaml"):
            Model(whole)


def test_each_part_swapped_whole_is_named(twins, whole, tmp_path):
    for part in filter(lambda path: path.is_dir(), sorted(whole.iterdir())):
        part.rename(tmp_path / "aside")
        assert f"{part} is missing" in refusal(translations, whole)
        shutil.copytree(twin_of(part, whole, twins[1]), part)
        assert re.search(rf"{part}/.* belong to different models", refusal(translations, whole))
        shutil.rmtree(part)
        (tmp_path / "aside").rename(part)


@pytest.mark.parametrize("is_sealed", [True, False])
def test_an_interrupted_update_of_the_table_is_refused(twins, whole, is_sealed):
    expected = rf"{whole}/phrases/\S+\.(npy|json) "
    if not is_sealed:
        unseal(whole)
        # Without checksums, a file of the right shape is noticed only by the table's hash.
        expected += "|are of another phrase table"
    with ExitStack() as copied:
        for path in files_of(whole / "phrases")[:-1]:
            copied.enter_context(holding(path, twin_of(path, whole, twins[1]).read_bytes()))
            assert re.search(expected, refusal(translations, whole))


def test_a_flipped_byte_in_any_file_fails_the_check(whole):
    rng = random.Random(2)
    smt.check(whole)
    for path in files_of(whole):
        contents = flipped(path.read_bytes(), rng)
        if path.suffix == ".yaml" and path.parent == whole:
            # These files may be edited by hand, so another digit in a weight is not damage.
            contents = bytearray(path.read_bytes())
            contents[rng.randrange(len(contents))] ^= 0xFF
        with holding(path, contents):
            message = refusal(smt.check, whole)
            assert names(message, path), message


def test_without_manifests_files_removed_or_cut_are_named(whole):
    rng, expected = random.Random(3), translations(whole)
    unseal(whole)
    for path in files_of(whole):
        original = path.read_bytes()
        if path.suffix == ".yaml":
            continue
        with holding(path, rng.choice([None, original[: rng.randrange(len(original) - 1)]])):
            try:
                assert translations(whole) == expected
            except UserError as error:
                assert names(str(error), path), error


def test_without_manifests_flipped_bytes_give_no_traceback(whole):
    rng, refused = random.Random(4), 0
    unseal(whole)
    for path in files_of(whole):
        with holding(path, flipped(path.read_bytes(), rng, count=rng.choice([1, 4]))):
            with suppress(UserError):
                translations(whole)
                continue
            refused += 1
    assert refused > 50
