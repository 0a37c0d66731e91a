import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support.memories import tmx
from support.toy_corpus import toy_lines, write_toy_corpus
from translate.storage.pypo import pofile

from decoder import Batch, Joins, Runtime, Text
from decoder.base.plugins import load_plugin
from decoder.files.lines import read_lines
from decoder.testing import check_feature

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
EXAMPLE = DOCS / "example-plugin"


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)[1]


def run_commands(commands, folder):
    script = f'smt() {{ "{sys.executable}" -m smt "$@"; }}\n{commands.replace(".de", ".eo")}'
    # Torch's idle threads would otherwise spin, and take the cores from the threads that have work.
    environment = os.environ | {"OMP_WAIT_POLICY": "PASSIVE"}
    return subprocess.check_output(["bash", "-ec", script], cwd=folder, env=environment, text=True)


def prose_of(page):
    return re.sub("```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def anchors_of(page):
    """GitHub makes an anchor from a heading by dropping punctuation and hyphenating the words."""
    headings = re.findall("^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    return broken


def test_every_relative_link_and_anchor_resolves():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS.rglob("*.md")]
    assert [(page.name, link) for page in pages for link in broken_links(page)] == []


def test_a_missing_page_and_a_missing_anchor_are_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# An `LM`, pruned\n[a](#an-lm-pruned) [b](page.md#gone) [c](gone.md)\n")
    assert broken_links(page) == ["page.md#gone", "gone.md"]


def test_the_page_shows_the_example_plugin():
    assert first_block("plugins.md", "python") == (EXAMPLE / "fertility.py").read_text("utf-8")
    assert first_block("plugins.md", "toml") in (EXAMPLE / "pyproject.toml").read_text("utf-8")


def test_the_example_of_a_join_feature_works():
    module = {}
    exec(first_block("joins.md", "python"), module)
    feature = module["Feature"](None, {}, Runtime(1))
    check_feature(feature, ["(", "a", ")"], ["x"])
    feature.leaves(Batch(Text.of([["a", "(", "b", ")"]]), options=[]))
    zeros, inverted = np.zeros(3, int), np.array([True, True, False])
    joins = Joins(zeros, zeros, inverted, zeros, zeros, np.array([1, 2, 2]), np.full(3, 4))
    assert feature.join(joins).scores[:, 0].tolist() == [0, -1, 0]


@pytest.mark.slow
def test_the_example_plugin_installs_trains_tunes_and_decodes(toy, tmp_path, monkeypatch):
    package, site = shutil.copytree(EXAMPLE, tmp_path / "package"), tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", site]
    subprocess.run([*install, package], check=True)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.syspath_prepend(site)

    work = shutil.copytree(toy, tmp_path / "work")
    output = run_commands(first_block("plugins.md", "sh"), work)
    scores = [float(score) for score in re.findall(r"fertility= (\S+)", output)]
    lengths = [len(line.split()) for line in read_lines(work / "test.eo")]
    assert len(scores) == len(lengths)
    # A network that had learnt nothing would give each word log(1/4), or -1.4.
    assert -0.5 < sum(scores) / sum(lengths) < 0

    (folder,) = (work / "model").glob("fertility*")
    feature = load_plugin("feature", "fertility")(folder, {}, Runtime(1))
    check_feature(feature, ["la", "kato"], ["the", "cat"])


@pytest.mark.slow
def test_the_alignment_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = {}
    exec(first_block("alignment.md", "python"), module)
    assert module["pair"].links == [(0, 0), (1, 1)]


@pytest.mark.slow
def test_the_step_by_step_commands_run(tmp_path):
    write_toy_corpus(tmp_path, raw=True)
    output = run_commands(first_block("commands.md", "sh"), tmp_path)
    assert float(re.search(r"BLEU\|\S+ = ([\d.]+)", output)[1]) > 50


@pytest.mark.slow
def test_the_tutorial_runs(tmp_path):
    pairs = list(zip(*toy_lines(300, 1, raw=True), strict=True))
    (tmp_path / "memory.tmx").write_bytes(tmx(pairs, ("en", "de")))
    messages = pairs[0][0], "The voucher {code} has expired."
    template = "".join(
        f'msgid {json.dumps(text, ensure_ascii=False)}\nmsgstr ""\n\n' for text in messages
    )
    (tmp_path / "messages.pot").write_text(template)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    blocks = re.findall("```sh\n(.*?)```", (DOCS / "tutorial.md").read_text(encoding="utf-8"), re.S)
    script = 'trap "kill \\$! 2> /dev/null || true" EXIT\n' + "".join(blocks).replace("8000", port)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
    output = subprocess.check_output(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, text=True
    )
    _, stored, corrected = pofile.parsefile(str(tmp_path / "de.po")).units
    assert (stored.target, stored.isfuzzy()) == (pairs[0][1], False)
    assert corrected.target.endswith("Aktionscode {code} ist abgelaufen.")
    assert "Aktionscode" in json.loads(output.splitlines()[-1])["translations"][0]
    assert (tmp_path / "en-de/report.html").is_file()
