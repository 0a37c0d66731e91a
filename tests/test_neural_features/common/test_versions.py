import json
from pathlib import Path

import pytest

from decoder import UserError
from neural_features.aligners.model import AlignerModel
from neural_features.aligners.options import FfnnOptions
from neural_features.common.stored import StoredNetwork
from neural_features.common.versions import reader_for
from neural_features.seq2seq import stored


def open_aligner(folder, description):
    (folder / "format.json").write_text(json.dumps(description))
    AlignerModel.open(folder, FfnnOptions())


OPENERS = [StoredNetwork.open, stored.load, open_aligner]


def test_each_version_gets_its_reader():
    readers = {1: "old", 2: "new"}
    assert [reader_for(Path(), version, readers) for version in (1, 2)] == ["old", "new"]


@pytest.mark.parametrize("open_folder", OPENERS)
@pytest.mark.parametrize("version", [3, None, [1]])
def test_an_unknown_version_asks_for_an_upgrade(tmp_path, open_folder, version):
    with pytest.raises(UserError, match="has a format that this release lacks; upgrade"):
        open_folder(tmp_path, {"format": version})


@pytest.mark.parametrize("open_folder", OPENERS)
def test_a_known_version_without_its_files_is_named(tmp_path, open_folder):
    with pytest.raises(UserError, match=r"\.(safetensors|json) is missing or cut short"):
        open_folder(tmp_path, {"format": 1})
