import re
import subprocess
import sys
from pathlib import Path

from support.toy_corpus import write_toy_corpus

from decoder.testing import check_feature

DOCS = Path(__file__).parent.parent / "docs"


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)[1]


def test_the_example_plugin_keeps_the_contract():
    module = {"__name__": "kept_numbers"}
    exec(first_block("plugins.md", "python"), module)
    check_feature(module["KeptNumbers"](None, {}, None), ["1", "a"], ["2", "x"])


def test_the_alignment_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = {}
    exec(first_block("alignment.md", "python"), module)
    assert module["pair"].links == [(0, 0), (1, 1)]


def test_the_step_by_step_commands_run(tmp_path):
    write_toy_corpus(tmp_path, raw=True)
    commands = first_block("commands.md", "sh").replace(".de", ".eo")
    script = f'smt() {{ "{sys.executable}" -m smt "$@"; }}\n{commands}'
    output = subprocess.check_output(["bash", "-ec", script], cwd=tmp_path, text=True)
    assert float(re.search(r"BLEU\|\S+ = ([\d.]+)", output)[1]) > 50
