"""Decoding the tuning set.

The n-best lists are kept on disk under a fingerprint of their weights, so that interrupted tuning
resumes without decoding its earlier rounds again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from decoder.base.ragged import Array
from decoder.features.combiner import Combiner
from decoder.files.atomic import writing
from decoder.files.fingerprint import fingerprint
from decoder.model.config import Mode
from decoder.search.decoder import Decoder
from decoder.search.terms import Sentence
from smt.sharding.replicas import Replicas
from smt.tuning.line_lists import DecodedBatch, by_line
from smt.tuning.narrowing import narrow_beam, searching_with
from smt.tuning.objectives import Objective, Scorer
from smt.tuning.reranking.fixed_lists import reranked, whole_length


class Lists(NamedTuple):
    """N-best lists with a row for each hypothesis, by sentence and then from best to worst."""

    sentence: Array
    features: Array
    statistics: Array


@dataclass(frozen=True, eq=False)
class Trial:
    """A way to score hypotheses, and how well the set was translated with it."""

    weights: Array
    combiner: Combiner | None
    mode: Mode
    score: float
    beam: int | None = None  # Set if the search was narrower than the model's.


@dataclass(frozen=True, eq=False)
class TuningSet:
    decoder: Decoder
    sentences: Sequence[Sentence]
    objective: Objective
    scorer: Scorer
    nbest: int
    checkpoints: Path
    replicas: Replicas[Decoder] | None = None
    # How many of the sentences each line has. Without these, each sentence is a line.
    sentence_counts: Sequence[int] | None = None
    beam: int | None = None  # In place of the model's beam.
    # The whole lists of these sentences, once a search that keeps its weights has made them.
    fixed_lists: list[DecodedBatch] = field(default_factory=list)

    @property
    def line_count(self) -> int:
        return len(self.sentence_counts or self.sentences)

    def narrowed(self) -> Self:
        return replace(self, beam=narrow_beam(self.decoder, self.sentences))

    def decode(
        self, weights: Array, combiner: Combiner | None = None, mode: Mode = "rescore"
    ) -> tuple[Trial, Lists]:
        network = [mode, *vars(combiner).values()] if combiner else []
        name = fingerprint(weights, self.beam, self.nbest, *network)[:16]
        path = self.checkpoints / f"{name}.npz"
        if path.exists():
            with np.load(path, allow_pickle=False) as stored:
                lists = Lists(**stored)
        else:
            lists = self._lists(weights, combiner, mode)
            # On a full disk, older versions of numpy leave a traceback if they write to the file.
            np.savez(packed := BytesIO(), **lists._asdict())
            with writing(path) as stream:
                stream.write(packed.getbuffer())
        firsts = np.unique(lists.sentence, return_index=True)[1]
        score = self.objective.corpus_score(lists.statistics[firsts])
        return Trial(weights, combiner, mode, score, self.beam), lists

    def trial(
        self, weights: Array, combiner: Combiner | None = None, mode: Mode = "rescore"
    ) -> Trial:
        """What `decode` scores. The lists are made only if a round could use them."""
        nbest = 1 if self.narrowed().beam != self.beam else self.nbest
        return replace(self, nbest=nbest).decode(weights, combiner, mode)[0]

    def _lists(self, weights: Array, combiner: Combiner | None, mode: Mode) -> Lists:
        parts, done = [], 0
        if combiner or self.decoder.features.search_weights is None:
            batches = self._batches(weights, combiner, mode, self.nbest)
        else:
            if not self.fixed_lists:
                self.fixed_lists.extend(
                    self._batches(weights, None, mode, whole_length(self.decoder))
                )
            batches = reranked(self.fixed_lists, weights, self.nbest)
        if self.sentence_counts and len(self.sentence_counts) < len(self.sentences):
            batches = by_line(batches, self.sentence_counts, self.nbest)
        for batch in batches:
            sentence = batch.sentence + done
            parts.append(
                Lists(sentence, batch.features, self.scorer.statistics(batch.target, sentence))
            )
            done += batch.sentence_count
        return Lists(*map(np.concatenate, zip(*parts, strict=True)))

    def _batches(
        self, weights: Array, combiner: Combiner | None, mode: Mode, nbest: int
    ) -> Iterator[DecodedBatch]:
        decode = partial(_decoded, weights, combiner, mode, self.beam, nbest)
        run = partial(self.replicas.map, decode) if self.replicas else decode
        return run(self.decoder, self.sentences)


def _decoded(
    weights: Array,
    combiner: Combiner | None,
    mode: Mode,
    beam: int | None,
    nbest: int,
    decoder: Decoder,
    sentences: Sequence[Sentence],
) -> Iterator[DecodedBatch]:
    decoder.set_tuned(weights, combiner, mode)
    with searching_with(decoder, beam):
        for lists in decoder.batches(sentences, nbest):
            yield DecodedBatch(
                len(lists.batch.source),
                lists.derivations.sentence,
                lists.features.astype(np.float32),
                lists.totals,
                lists.target(),
            )
