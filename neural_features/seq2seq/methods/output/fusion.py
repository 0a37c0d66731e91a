"""An LM of the monolingual target text, joined to the output (Gulcehre et al. 2015).

The LM is a feed-forward network over the last few subwords, so it has no state for a search to
keep. It is trained first, and then stays as it is. s is its hidden layer, and W its output layer.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from safetensors import numpy as tensors

from decoder import Array, Ragged, Runtime, UserError
from neural_features.common.packed_layers import PackedLayers
from neural_features.common.stored import StoredWeights
from neural_features.kernels import _native
from neural_features.seq2seq.methods.maths import Maths, Values
from neural_features.seq2seq.methods.seams import HISTORY, Adviser

if TYPE_CHECKING:
    from smt import TrainingJob

LM_WIDTH = 96


@dataclass(frozen=True)
class _LmAdvice:
    """The evidence is the LM's hidden layer."""

    vectors: Array
    hidden_layer: _native.Linear

    def evidence(
        self, maths: Maths, shares: Values, sentence: Array, history: Array, classes: int
    ) -> Values:
        return np.tanh(self.hidden_layer(self.vectors[history].reshape(len(history), -1)))


class _Fusion(Adviser):
    monolingual = ("monolingual_target",)
    file_name: ClassVar[str]

    def prepare(self, job: "TrainingJob") -> None:
        from neural_features.seq2seq.learning.subword_lm import train_subword_lm

        if not job.monolingual_target:
            raise UserError("fusion needs text for its LM; give --monolingual-target")
        weights = train_subword_lm(job, self.subwords, self.file_name)
        (job.folder / self.file_name).write_bytes(tensors.save(weights))
        self.load(job.folder, job.runtime)

    def load(self, folder: Path, runtime: Runtime) -> None:
        layers = PackedLayers(folder, StoredWeights(folder / self.file_name), "float32")
        vectors = layers.array("vectors.weight", len(self.subwords), LM_WIDTH)
        self._advice = _LmAdvice(vectors, layers.linear("hidden", HISTORY * LM_WIDTH, LM_WIDTH))
        self._output = layers.linear("output", LM_WIDTH, self.subwords.predicted)
        self._matrix = layers.weights["output.weight"]


class ShallowFusion(_Fusion):
    """Each score gains β log p_LM. The network is trained without the LM."""

    file_name = "shallow-lm.safetensors"

    def advice(self, given: Ragged, reverse: bool, reference: Ragged | None) -> _LmAdvice | None:
        return None if reverse or reference is not None else self._advice

    def advised(self, maths: Maths, scores: Values, evidence: Values, state: Values) -> Values:
        return scores + self.options.shallow_fusion * maths.constant(self._output(evidence))


class DeepFusion(_Fusion):
    """The scores gain W (g ⊙ s). The gate g is read from the decoder's state, unit by unit."""

    state_readouts = LM_WIDTH
    file_name = "deep-lm.safetensors"

    def advice(self, given: Ragged, reverse: bool, reference: Ragged | None) -> _LmAdvice | None:
        return None if reverse else self._advice

    def advised(self, maths: Maths, scores: Values, evidence: Values, state: Values) -> Values:
        gated = maths.exp(-maths.softplus(-state)) * maths.constant(evidence)
        return scores + maths.product(gated, self._matrix)
