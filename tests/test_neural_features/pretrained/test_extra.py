import sys

import pytest

import smt


def test_without_the_extra_both_plugins_name_the_command_that_installs_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    command = r"pip install '\.\[pretrained\]'"
    with pytest.raises(smt.UserError, match=command):
        smt.train("pretrained", options={"model": "any"}, output=tmp_path / "out")
    with pytest.raises(smt.UserError, match=command):
        smt.WordAligner.train(["a"], ["b"], method="encoder")
    with pytest.raises(smt.UserError, match=command):
        smt.misaligned("unread.tmx")
