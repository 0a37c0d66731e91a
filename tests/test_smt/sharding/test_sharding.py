"""The same bytes under any budget, on a cluster, and after any interruption."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from typing import NamedTuple

import pytest
from support.forked import forked_smt, start_server
from support.toy_corpus import EXPERIMENT, write_toy_corpus

import smt
from decoder import UserError
from decoder.files.atomic import write_lines
from decoder.files.fingerprint import fingerprint
from decoder.files.scratch import claimed
from smt.alignment.models import estimation
from smt.sharding import cluster as clusters
from smt.sharding import workers

RUN = ["run", "--threads", "2", "--temp-dir", "spill"]


def new_experiment(folder):
    write_toy_corpus(folder, raw=True)
    (folder / "experiment.yaml").write_text(EXPERIMENT)
    return folder / "experiment.yaml"


def outcome(folder):
    return fingerprint(folder / "out/model", folder / "out/test.out")


def litter(folder):
    hidden = (path for path in folder.rglob(".*") if path.name != ".written-by-smt.json")
    return [*hidden, *folder.glob("spill/*")]


def run_to_the_end(arguments, folder):
    with forked_smt(arguments, folder) as (process, errors):
        messages = errors.read()
    assert process.exitcode == 0, messages


class Run(NamedTuple):
    outcome: str
    seconds: dict[str, float]  # The time of each step, in the order of the steps.


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """A run of the command in a fresh process, which the disturbed runs must equal."""
    folder = tmp_path_factory.mktemp("undisturbed")
    command = [sys.executable, "-m", "smt", *RUN, new_experiment(folder)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    steps = json.loads((folder / "out/results.json").read_text())["steps"]
    return Run(outcome(folder), {name: step["seconds"] for name, step in steps.items()})


@pytest.fixture
def tiny_shards(monkeypatch):
    monkeypatch.setattr(workers, "SMALLEST_SHARD", 150_000)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    dask = pytest.importorskip("dask")
    start_server()
    quick_workers = {
        "distributed.worker.multiprocessing-method": "forkserver",
        "distributed.worker.profile.enabled": False,
    }
    with (
        dask.config.set(quick_workers),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as started,
    ):
        yield started


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "smoothing"), [("hmm", "good-turing"), ("fast_align", "kneser-ney")]
)
def test_no_step_depends_on_its_shards(tmp_path, monkeypatch, method, smoothing):
    monkeypatch.setattr(workers, "SMALLEST_SHARD", 60_000)
    rng, corpus = random.Random(1), [tmp_path / "f", tmp_path / "e"]
    zipf = [1 / rank for rank in range(1, 901)]
    sentences = [rng.choices(range(900), zipf, k=rng.randint(2, 12)) for _ in range(400)]
    for path in corpus:
        lines = ([f"{w}{path.name}" for w in words if rng.random() < 0.9] for words in sentences)
        write_lines(path, map(" ".join, lines))
    counts, count = [], workers.Workers.shard_count

    def counted(*arguments):
        counts.append(count(*arguments))
        return counts[-1]

    monkeypatch.setattr(workers.Workers, "shard_count", counted)
    for name, memory in ("whole", None), ("cut", "1M"):
        out, budget = tmp_path / name, {"memory": memory, "threads": 1}
        smt.align(*corpus, out / "links", method=method, save_model=out / "aligner", **budget)
        smt.extract(*corpus, out / "links", out / "model", smoothing=smoothing, **budget)
        smt.train_lm(corpus[1], out / "arpa", prune="0,0,0,1", model=out / "model", **budget)
        assert min(counts) > 3 if memory else max(counts) == 1
        counts.clear()
        monkeypatch.setattr(estimation, "BLOCK_PAIRS", 1000)
    assert fingerprint(tmp_path / "whole") == fingerprint(tmp_path / "cut")
    assert not litter(tmp_path)


def test_a_budget_that_cannot_be_kept_is_reported(toy, tmp_path, caplog):
    smt.train_lm(toy / "train.en", tmp_path / "arpa", memory="1.5G")
    assert "budget" not in caplog.text
    smt.train_lm(toy / "train.en", tmp_path / "arpa", memory="20 MB")
    assert "goes over the memory budget" in caplog.text


@pytest.mark.parametrize("size", ["8", "lots", "-1G", "1,5G", "0G", 8])
def test_a_size_that_is_none_is_refused(toy, tmp_path, size):
    with pytest.raises(UserError, match="as in 500M"):
        smt.train_lm(toy / "train.en", tmp_path / "arpa", memory=size)


def test_two_commands_cannot_write_one_folder(toy, tmp_path):
    with claimed(tmp_path / "model"), pytest.raises(UserError, match="another process"):
        smt.extract(toy / "train.eo", toy / "train.en", toy / "links", tmp_path / "model")


@pytest.mark.slow
def test_a_cluster_gives_the_same_bytes_though_workers_are_killed(
    tmp_path, undisturbed, cluster, tiny_shards, monkeypatch
):
    result, results, killed = clusters.Cluster._result, [], []

    def killing(self, future):
        results.append(future.key)
        if len(results) in (3, 60):
            killed.append(cluster.workers[len(killed)].pid)
            os.kill(killed[-1], signal.SIGKILL)
        return result(self, future)

    monkeypatch.setattr(clusters.Cluster, "_result", killing)
    experiment = new_experiment(tmp_path)
    experiment.write_text(f"{EXPERIMENT}cluster: {cluster.scheduler_address}\n")
    smt.run(experiment, memory="1M")
    assert len(killed) == 2
    assert outcome(tmp_path) == undisturbed.outcome
    assert not litter(tmp_path)


@pytest.mark.slow
def test_a_cluster_decodes_as_one_machine_does(toy, cluster, cli, tmp_path):
    source = (toy / "test.eo").read_bytes() + b"\nla zebro %s\n"
    write_lines(tmp_path / "terms.tsv", ["kato\ttomcat"])
    for flags in ["--nbest", 3], ["--glossary", "terms.tsv"]:
        here = cli("decode", toy / "model", *flags, stdin=source)
        flags += ["--cluster", cluster.scheduler_address]
        assert cli("decode", toy / "model", *flags, stdin=source) == here


@pytest.mark.slow
def test_workers_must_see_the_files(cluster, tmp_path):
    with pytest.raises(UserError, match="cannot see"):
        clusters.Cluster(cluster.scheduler_address, tmp_path / "not there")


@pytest.mark.slow
def test_an_address_that_is_none_is_refused(toy, tmp_path):
    pytest.importorskip("distributed")
    with pytest.raises(UserError, match="no Dask scheduler answers"):
        smt.train_lm(toy / "train.en", tmp_path / "arpa", cluster="nonsense://")


@pytest.mark.slow
def test_a_run_that_is_killed_again_and_again_resumes_to_the_same_bytes(tmp_path, undisturbed):
    arguments, rng = [*RUN, new_experiment(tmp_path)], random.Random(1)
    steps, kills = list(undisturbed.seconds), 20
    for kill in range(kills):
        # The kills are spread over the steps. If a step got finished, the next one is hit instead.
        targets = {f"{step}: started\n": step for step in steps[kill * len(steps) // kills :]}
        with forked_smt(arguments, tmp_path) as (process, errors):
            if step := next((targets[line] for line in errors if line in targets), None):
                time.sleep(rng.uniform(0, undisturbed.seconds[step] / 2))
            process.kill()
    run_to_the_end(arguments, tmp_path)
    assert outcome(tmp_path) == undisturbed.outcome
    assert not litter(tmp_path)


@pytest.mark.slow
def test_a_run_whose_writes_fail_resumes_to_the_same_bytes(tmp_path, undisturbed):
    arguments = [*RUN, new_experiment(tmp_path)]
    for largest_file in (1000, 25_000, 100_000):
        with forked_smt(arguments, tmp_path, largest_file) as (_, errors):
            assert errors.read().splitlines()[-1] == "error: File too large"
    run_to_the_end(arguments, tmp_path)
    assert outcome(tmp_path) == undisturbed.outcome
    assert not litter(tmp_path)
