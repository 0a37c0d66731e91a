"""sacrebleu's chrF, with tuning's penalty for output that is over 5% too long."""

import math

from sacrebleu.metrics import CHRF


class UnpaddedChrf(CHRF):
    def _compute_f_score(self, statistics):
        ratio = statistics[0] / statistics[1] if statistics[1] else 0
        return super()._compute_f_score(statistics) * math.exp(min(1.05 - ratio, 0))

    def _compute_segment_statistics(self, hypothesis, ref_kwargs):
        """The closest reference is chosen without the penalty."""
        return CHRF()._compute_segment_statistics(hypothesis, ref_kwargs)
