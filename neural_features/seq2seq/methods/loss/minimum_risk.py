"""Minimum risk training (Shen et al. 2016).

The risk of a sentence is Σ_y Q(y) Δ(y), over a few of the network's translations y. Q(y) is in
proportion to p(y)^β, and Δ is 1 minus the translation's BLEU or chrF.
"""

from functools import cached_property
from typing import TYPE_CHECKING

from neural_features.seq2seq.methods.seams import SequenceObjective

if TYPE_CHECKING:
    from sacrebleu.metrics.base import Metric
    from torch import Tensor

_SHARPNESS = 0.2  # β
_WEIGHT = 10.0  # The risks of a sentence's translations differ by only about a tenth.


class MinimumRisk(SequenceObjective):
    @cached_property
    def _metric(self) -> "Metric":
        from sacrebleu.metrics.bleu import BLEU
        from sacrebleu.metrics.chrf import CHRF

        if self.options.minimum_risk == "chrf":
            return CHRF()
        return BLEU(tokenize="none", smooth_method="add-k", effective_order=True)

    def features(self, source: list[str], reference: list[str], output: list[str]) -> list[float]:
        score = self._metric.sentence_score(" ".join(output), [" ".join(reference)]).score
        return [1 - score / 100]

    def loss(self, log_p: "Tensor", features: "Tensor", parameters: "Tensor") -> "Tensor":
        return _WEIGHT * ((_SHARPNESS * log_p).softmax(0) * features[:, 0]).sum()
