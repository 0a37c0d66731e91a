"""What the tests of all neural features do alike: load a feature, and decode with it."""

import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from support import random_system as systems

import smt
from decoder import Batch, Decoder, Options, Ragged, Runtime, Text
from decoder.base.plugins import load_plugin
from decoder.files.atomic import write_lines
from decoder.testing import check_feature
from smt.submodels.description import describe

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


def letter_lines(count, length_of):
    """Source and target lines in the random systems' words, which translate word by word."""
    rng = random.Random(1)
    sentences = [rng.choices(range(4), k=length_of(rng)) for _ in range(count)]
    return [
        [" ".join(words[word] for word in sentence) for sentence in sentences]
        for words in (systems.SOURCE_WORDS, systems.TARGET_WORDS)
    ]


def write_corpus(folder, **lines_by_argument):
    """Returns the files as keyword arguments of `smt.train`."""
    for argument, lines in lines_by_argument.items():
        write_lines(folder / argument, lines)
    return {argument: folder / argument for argument in lines_by_argument}


def load_feature(folder, threads=2, **changes):
    description = describe(folder)
    options = description.options | changes if changes else description.options
    return load_plugin("feature", description.type)(folder, options, Runtime(threads))


def assert_keeps_the_plugin_contract(folder, threads=2):
    check_feature(load_feature(folder, threads), systems.SOURCE_WORDS, systems.TARGET_WORDS)


def assert_int8_is_close(folder):
    """In int8 the feature keeps the contract, and its scores move, but only a little."""
    exact, rounded = (load_feature(folder, precision=name) for name in ("float32", "int8"))
    check_feature(rounded, systems.SOURCE_WORDS, systems.TARGET_WORDS)
    source, target = (Text.of(map(str.split, side)) for side in letter_lines(20, lambda _: 6))
    rows, no_links = np.arange(20), Ragged.of([[]] * 20)
    spans = np.zeros(20, np.int32), np.full(20, 6, np.int32)
    batch = Batch(source, Options(rows, *spans, np.zeros(20, bool), target, no_links, no_links))
    expected, found = (
        feature.extend(feature.start(batch), rows, np.ones(20, bool)).scores
        for feature in (exact, rounded)
    )
    assert 1e-4 < np.abs(found - expected).max() < 0.02 * np.abs(expected).max()


def sentences_of(lengths):
    return [systems.random_sentence(random.Random(length), length) for length in lengths]


def assert_output_replays(
    folder, reference, work, lengths, *, mode=None, device="cpu", threads=2, nbest=5, sample=list
):
    """The hypotheses that `sample` picks from each list have the scores that `reference` gives.

    Returns all the hypotheses.
    """
    system, sources = systems.random_system(work, 4), sentences_of(lengths)
    smt.add(work / "model", folder, name="network", mode=mode, device=device)
    decoder = Decoder(work / "model", threads=threads, device=device)
    lists, plugins = decoder.decode(sources, nbest=nbest), {"network": reference}
    for source, hypotheses in zip(sources, lists, strict=True):
        systems.assert_replays(system, source, sample(hypotheses), decoder.model.weights, plugins)
    return [hypothesis for hypotheses in lists for hypothesis in hypotheses]


def assert_unpruned_search_equals_brute_force(folder, reference, work, seed=1, threads=None):
    system, plugins = systems.random_system(work, seed), {"network": reference}
    smt.add(work / "model", folder, name="network")
    decoder = Decoder(work / "model", beam=0, threads=threads)
    weights = decoder.model.weights
    sources = [systems.random_sentence(random.Random(seed), length) for length in (1, 3, 4)]
    for source, hypotheses in zip(sources, decoder.decode(sources, nbest=10), strict=True):
        systems.assert_finds_the_best(system, source, hypotheses, 10, weights, plugins)
        systems.assert_replays(system, source, hypotheses, weights, plugins)


def assert_decodes_without_torch(model, lines):
    program = (
        f"import smt, sys; smt.Translator({str(model)!r}).translate({lines!r}); "
        "sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
