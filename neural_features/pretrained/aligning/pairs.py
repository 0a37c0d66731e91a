"""A corpus as the encoder aligner reads it: subwords, and the links of the HMM."""

from pathlib import Path

import numpy as np
import torch

from decoder import Array, Runtime, Text
from neural_features.pretrained.aligning.encoder import Encoder
from neural_features.pretrained.aligning.posteriors import Grids
from smt import WordAligner

HMM_FOLDER = "hmm"
LEAST_PROBABILITY = 0.01


class EncodedPairs:
    def __init__(
        self, source: Text, target: Text, encoder: Encoder, folder: Path, runtime: Runtime
    ) -> None:
        """`folder` is the aligner's, and holds its HMM."""
        self._encoder, self.sides = encoder, (source.compact(), target.compact())
        self._subwords = list(map(encoder.subwords, self.sides))
        hmm = WordAligner(folder / HMM_FOLDER, threshold=LEAST_PROBABILITY, threads=runtime.threads)
        alignments = hmm.align(source, target)
        self._links = alignments.links
        self._prior = self._links.source.with_values(alignments.confidence.astype(np.float32))

    def grids(self, pairs: Array) -> Grids:
        """No side of these pairs may be empty."""
        sentences = [side.ids.take(pairs) for side in self.sides]
        source, target = map(self._encoder.word_vectors, sentences, self._subwords)
        with torch.autocast(source.device.type, enabled=False):
            cosines = source @ target.mT
        prior, probabilities = np.zeros(cosines.shape, np.float32), self._prior.take(pairs)
        ends = (side.take(pairs).values for side in (self._links.source, self._links.target))
        prior[probabilities.rows, *ends] = probabilities.values
        rows, columns = (
            np.arange(side.lengths.max()) < side.lengths[:, None] for side in sentences
        )
        present = rows[:, :, None] & columns[:, None]
        return Grids(
            cosines, *(torch.from_numpy(grid).to(source.device) for grid in (prior, present))
        )
