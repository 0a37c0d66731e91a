"""Native code meets garbage that loading has not seen, and neither crashes nor loops for ever.

The files are altered while they are mapped, so that no check of loading stands in the way.
"""

import random
from contextlib import contextmanager

import numpy as np
import pytest
from support.damage import flipped
from support.toy_corpus import toy_lines

import smt
from decoder import Decoder, Ragged, UserError
from decoder.model.folder import Model
from decoder.model.ngram import NgramModel
from neural_features.reordering import _native as reordering
from neural_features.word_models.feed_forward import _native as feed_forward

SOURCES, TARGETS = ([line.split() for line in side] for side in toy_lines(4, seed=0))


@contextmanager
def overwritten(path, contents):
    original = path.read_bytes()
    with path.open("r+b", buffering=0) as file:
        file.write(contents)
        yield
        file.seek(0)
        file.write(original)


def search(decoder):
    decoder.set_weights(decoder.model.weights)  # This empties the cache of translations.
    decoder.decode(SOURCES, nbest=3)
    decoder.force(SOURCES, TARGETS)


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_flipped_bytes_in_any_mapped_array(whole, models, version):
    whole = whole if version == 2 else models[version]
    decoder, rng, blamed = Decoder(whole, threads=2), random.Random(1), set()
    parts = whole / "phrases", decoder.model.folder_of("lm"), *whole.glob("*-scores-*")
    paths = sorted(path for part in parts for path in part.glob("*.npy"))
    for path in paths:
        contents, array = path.read_bytes(), np.load(path)
        start = len(contents) - array.nbytes
        some_flipped = [flipped(contents, rng, count, start) for count in (1, 3, 10, 100, 1000)]
        for garbage in (*some_flipped, contents[:start] + b"\xff" * array.nbytes):
            with overwritten(path, garbage):
                try:
                    search(decoder)
                except UserError as error:
                    assert str(error).startswith(str(path.parent)), error
                    blamed.add(str(error).split()[0])
    # The search reads neither of the first two. Garbage in the third only makes words unknown, and
    # any code is valid.
    harmless = "levels", "states_up_to_order", "source_vocabulary", "codes"
    assert blamed >= {str(path) for path in paths if path.stem not in harmless}


@pytest.mark.slow
def test_flipped_bytes_in_the_memory(whole):
    translator, rng, refused = smt.Translator(whole, threads=1), random.Random(1), 0
    lines = toy_lines(2, seed=0, raw=True)[0] + toy_lines(2, seed=7, raw=True)[0]
    for path in sorted(Model(whole).folder_of("translation_memory").rglob("*.npy")):
        contents, array = path.read_bytes(), np.load(path)
        for count in (10, 1000):
            garbage = flipped(contents, rng, count, start=len(contents) - array.nbytes)
            with overwritten(path, garbage):
                try:
                    translator.translate(lines)
                except UserError as error:
                    assert str(path.parent) in str(error), error
                    refused += 1
    assert refused > 10


def changed(path, columns, value):
    array = np.load(path)
    header = path.read_bytes()[: -array.nbytes]
    array[..., columns] = value
    return overwritten(path, header + array.tobytes())


NAN_BITS = np.float32("nan").view(np.uint32)


@pytest.mark.parametrize(
    ("version", "file", "columns", "value"),
    [
        (1, "lm-*/states.npy", 3, 1),  # Every state backs off to state 1, and so does state 1.
        (1, "lm-*/states.npy", 2, NAN_BITS),
        (1, "lm-*/transitions.npy", 0, 2**31),  # The hash table has no free slot.
        (1, "lm-*/transitions.npy", 3, 2**31),
        (1, "phrases/scores.npy", 0, np.nan),
        (1, "phrases/scores.npy", 1, 3e38),
        (1, "phrases/targets.npy", slice(None), -1),
        (2, "lm-*/states.npy", slice(None), 0xFF),
        (2, "lm-*/next_states.npy", slice(None), 2**31),  # No group has a free slot.
        (2, "lm-*/probabilities.npy", slice(None), np.nan),
        (2, "lm-*/unigrams.npy", 2, NAN_BITS),
        (2, "phrases/inverse.npy", 1, np.nan),
        (2, "phrases/direct.npy", 1, 3e38),
        (2, "phrases/reordering.npy", 1, -np.inf),
        (2, "phrases/entries.npy", slice(None), 0xFF),
        (2, "phrases/target_words.npy", slice(None), -1),
        (2, "phrases/link_patterns.npy", slice(None), 200),
        (2, "phrases/target_vocabulary.npy", slice(None), 0xFF),
    ],
)
def test_an_impossible_value_is_blamed_on_its_file(models, version, file, columns, value):
    model = models[version]
    decoder, (path,) = Decoder(model, threads=1), model.glob(file)
    with changed(path, columns, value), pytest.raises(UserError, match=f"{path} holds an imposs"):
        search(decoder)


def test_an_lm_without_its_markers_is_blamed(model):
    folder = Model(model).folder_of("lm")
    lm = NgramModel.open(folder)
    path = folder / "vocabulary.npy"
    with changed(path, slice(None), ord("a")), pytest.raises(UserError, match=str(path)):
        lm.score(["cat"])


def test_a_weight_that_would_overflow_the_scores_is_refused(model):
    path = model / "model.yaml"
    path.write_text(path.read_text().replace("[-0.2]", "[-1.0e+39]"))
    with pytest.raises(UserError, match=r"model\.yaml, line \d+: features\.word_penalty\.weights"):
        smt.Translator(model)


def zeros(*shape):
    return np.zeros(shape, np.float32)


def test_the_joint_scorer_refuses_what_lies_outside_its_arrays():
    def scorer(output_rows):
        layers = zeros(2, 5, 16), zeros(0), zeros(0), zeros(output_rows, 16), zeros(5)
        return feed_forward.JointScorer(*layers, threads=1)

    with pytest.raises(ValueError, match="do not fit"):
        scorer(output_rows=4)
    scorer(5).start(zeros(1, 16), Ragged.of([[4]]), np.int32([0]), np.int32([0]), 2)
    for word, position in ((5, 0), (-1, 0), (4, 1)):
        words, positions = Ragged.of([[word]]), np.int32([position])
        with pytest.raises(ValueError, match="outside the network"):
            scorer(5).start(zeros(1, 16), words, positions, np.int32([0]), 2)


def test_the_reordering_classifier_refuses_what_lies_outside_its_arrays():
    def classifier(first_inputs):
        sizes = (32, 16), (16, 32), (first_inputs, 32)
        layers = (reordering.Layer(zeros(*size), zeros(size[1])) for size in sizes)
        encoder = reordering.PhraseEncoder(zeros(5, 16), *layers)
        return reordering.Classifier(encoder, encoder, zeros(7, 16), zeros(7), threads=1)

    with pytest.raises(ValueError, match="do not fit"):
        classifier(first_inputs=32)
    classifier(16).start(Ragged.of([[4]]), Ragged.of([[0]]))
    with pytest.raises(ValueError, match="outside the network"):
        classifier(16).start(Ragged.of([[5]]), Ragged.of([[0]]))
