"""Decoding the tuning set. Lists are kept on disk, so that a rerun finds its way back quickly."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder.atomic import writing
from decoder.combiner import Combiner
from decoder.config import Mode
from decoder.fingerprint import fingerprint
from decoder.ragged import Array
from decoder.search import Decoder
from decoder.terms import Sentence
from smt.tuning.objectives import Objective, Scorer


class Lists(NamedTuple):
    """A row for each hypothesis, by sentence and then from best to worst."""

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


@dataclass(frozen=True, eq=False)
class TuningSet:
    decoder: Decoder
    sentences: Sequence[Sentence]
    objective: Objective
    scorer: Scorer
    nbest: int
    checkpoints: Path

    def decode(
        self, weights: Array, combiner: Combiner | None = None, mode: Mode = "rescore"
    ) -> tuple[Trial, Lists]:
        network = [mode, *vars(combiner).values()] if combiner else []
        path = self.checkpoints / f"{fingerprint(weights, *network)[:16]}.npz"
        if path.exists():
            with np.load(path, allow_pickle=False) as stored:
                lists = Lists(**stored)
        else:
            self.decoder.set_weights(self.decoder.layout.split(weights))
            self.decoder.set_combiner(combiner, mode)
            lists = self._lists()
            with writing(path) as stream:
                np.savez(stream, **lists._asdict())
        firsts = np.unique(lists.sentence, return_index=True)[1]
        score = self.objective.corpus_score(lists.statistics[firsts])
        return Trial(weights, combiner, mode, score), lists

    def _lists(self) -> Lists:
        parts, done = [], 0
        for lists in self.decoder.batches(self.sentences, self.nbest):
            sentence = lists.derivations.sentence + done
            statistics = self.scorer.statistics(lists.target(), sentence)
            parts.append((sentence, lists.features.astype(np.float32), statistics))
            done += len(lists.batch.source)
        return Lists(*map(np.concatenate, zip(*parts, strict=True)))
