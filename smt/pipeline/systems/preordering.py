"""The step `preorder`: learn a parser from the links, and put the corpus into the parser's order.

An aligner favours links that keep the order, so it misses many of those that the parser should
learn from. Parsing and aligning therefore take turns, and each improves the other.
"""

import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.base.ragged import Array, Ragged
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.files.atomic import write_lines
from decoder.files.scratch import scratch_folder
from decoder.model.config import PREORDERING_TYPE, FeatureEntry
from decoder.model.folder import Model
from decoder.preordering.parser import Parser
from smt.alignment.aligning import align
from smt.alignment.word_aligner import AlignerSettings
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus, read_texts
from smt.corpus.preparing import SOURCE_TEXT, TARGET_TEXT
from smt.pipeline.systems.building import LINKS_FILE
from smt.preordering.learning import learn_parser
from smt.preordering.permuting import best_order, inverse, permuted_links, permuted_text
from smt.preordering.target_order import kendalls_tau, target_ranks
from smt.sharding.off_heap import row_runs
from smt.sharding.resources import arguments_of

logger = logging.getLogger(__name__)

PREORDER_STEP = "preorder"
# The step writes the parser, the new links in the original order, and the preordered corpus.
PREORDERED_FOLDER, _PARSER_FOLDER = "preordered", "parser"

_SAMPLE_WORDS, _LONGEST_SENTENCE, _MOST_HELD_OUT = 1_000_000, 60, 2000
# The parser reads about this many words in a draft and in the end, but in at most so many epochs.
_DRAFT_WORDS, _FINAL_WORDS, _MOST_EPOCHS = 500_000, 2_000_000, 10
_DRAFTS = 3
# A first draft must raise Kendall's tau by this much, and by this share of the way to 1.
_LEAST_GAIN, _LEAST_SHARE = 0.01, 0.15
_STARTING_WEIGHT = 0.1
# Each sentence is searched in several orders, each of which needs less reordering.
BEAM = 30
# The other aligners are slow, or need the words in their natural order.
_REALIGNING = ("hmm", "fast_align")


class Verdict(NamedTuple):
    """Kendall's tau on held-out pairs, by the links that were made before any preordering."""

    tau_before: float
    tau_after: float
    used: bool

    @property
    def text(self) -> str:
        change = f"Kendall's tau from {self.tau_before:.2f} to {self.tau_after:.2f}"
        if self.used:
            return f"Preordering takes {change} on held-out pairs."
        return f"Preordering is left out, since it only takes {change} on held-out pairs."


def preorder_corpus(
    files: tuple[Path, Path, Path], aligner: AlignerSettings, runtime: Runtime, folder: Path
) -> Verdict:
    """`files` are the source, the target and the links."""
    sides = read_texts(files[0], files[1], "utf-8")
    corpus = AlignedCorpus(*sides, Links.read(files[2], *sides))
    held_out, sample = map(corpus.take, _held_out_and_sample(corpus.source.ids, runtime.seed))
    ranks = target_ranks(held_out)
    before = kendalls_tau(ranks)
    if not len(held_out.source):
        return Verdict(before, before, used=False)

    def tau_with(parser: Parser) -> float:
        return kendalls_tau(ranks.at(best_order(parser, held_out.source, runtime.threads)))

    def learnt_from(pairs: AlignedCorpus, words: int) -> Parser:
        epochs = round(words / len(pairs.source.ids.values))
        return learn_parser(pairs, min(max(epochs, 1), _MOST_EPOCHS), runtime.seed)

    parser = learnt_from(sample, _DRAFT_WORDS)
    if (after := tau_with(parser)) < before + max(_LEAST_GAIN, _LEAST_SHARE * (1 - before)):
        return Verdict(before, after, used=False)
    realigns = aligner.method in _REALIGNING
    for draft in range(_DRAFTS if realigns else 0):
        parser = learnt_from(sample, _DRAFT_WORDS) if draft else parser
        order = best_order(parser, sample.source, runtime.threads)
        # The parser learns more from many links than from sure ones.
        generous = aligner.changed(symmetrisation="grow-diag-final-and")
        sample = realigned(sample, order, generous, runtime)
    parser = learnt_from(sample, _FINAL_WORDS)
    parser.save(folder / _PARSER_FOLDER)

    order = best_order(parser, corpus.source, runtime.threads)
    corpus = realigned(corpus, order, aligner, runtime) if realigns else corpus
    _write_links(corpus, folder / LINKS_FILE)
    (folder / PREORDERED_FOLDER).mkdir()
    corpus = _permuted(corpus, order)
    write_sentences(corpus.source, folder / PREORDERED_FOLDER / SOURCE_TEXT)
    _write_links(corpus, folder / PREORDERED_FOLDER / LINKS_FILE)
    return Verdict(before, tau_with(parser), used=True)


def attach_parser(model: Model, step_folder: Path) -> None:
    entry = FeatureEntry(type=PREORDERING_TYPE, weights=[_STARTING_WEIGHT])
    model.add_feature(PREORDERING_TYPE, entry, step_folder / _PARSER_FOLDER)


def _held_out_and_sample(source: Ragged, seed: int) -> tuple[Array, Array]:
    shuffled = np.random.default_rng(seed).permutation(len(source))
    shuffled = shuffled[source.lengths[shuffled] <= _LONGEST_SENTENCE]
    held_out, rest = np.split(shuffled, [min(len(shuffled) // 10, _MOST_HELD_OUT)])
    return np.sort(held_out), np.sort(rest[np.cumsum(source.lengths[rest]) <= _SAMPLE_WORDS])


def _permuted(corpus: AlignedCorpus, order: Ragged) -> AlignedCorpus:
    return AlignedCorpus(
        permuted_text(corpus.source, order), corpus.target, permuted_links(corpus.links, order)
    )


def realigned(
    corpus: AlignedCorpus, order: Ragged, aligner: AlignerSettings, runtime: Runtime
) -> AlignedCorpus:
    """The same text, with the links that the aligner finds when the source is in this order."""
    permuted = permuted_text(corpus.source, order)
    with scratch_folder(runtime.temp_dir) as scratch:
        files = scratch / SOURCE_TEXT, scratch / TARGET_TEXT, scratch / LINKS_FILE
        write_sentences(permuted, files[0])
        write_sentences(corpus.target, files[1])
        align(
            files[0],
            files[1],
            files[2],
            **dict(aligner),
            **arguments_of(runtime),
            seed=runtime.seed,
        )
        links = Links.read(files[2], permuted, corpus.target)
    return AlignedCorpus(corpus.source, corpus.target, permuted_links(links, inverse(order)))


def write_sentences(text: Text, path: Path) -> None:
    parts = (text.between(*run) for run in row_runs(text.ids))
    write_lines(path, (" ".join(words) for part in parts for words in part.sentences()))


def _write_links(corpus: AlignedCorpus, path: Path) -> None:
    write_lines(path, (line for part in corpus.parts() for line in part.links.lines()))
