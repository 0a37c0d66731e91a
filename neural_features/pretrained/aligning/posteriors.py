"""From the similarities of words to the probabilities of links.

As in SimAlign (Jalili Sabet et al. 2020), a word prefers the words whose vectors are most like its
own. Here that preference is the emission of an HMM, with the links of the corpus's HMM as a prior:

    p(a | f, e) ∝ Π_j jump(a_j - a_{j-1}) softmax_i(cos(f_i, e_j) / T + w log(prior_ij + ε))[a_j]

The jumps settle what similarity cannot, such as which of two equal words is meant.
"""

from typing import NamedTuple

import torch
from torch import Tensor

# These were chosen on the dev sets of XL-WA and the trial set of the Hansards.
_TEMPERATURE, _PRIOR_FLOOR, _NULL = 0.1, 0.07, 4e-4
_JUMP_DECAY, _JUMP_FLOOR, _STAY = 0.8, 0.2, 2.0


class Grids(NamedTuple):
    """A batch of pairs. Each has a row for each source word and a column for each target word."""

    cosines: Tensor
    prior: Tensor
    present: Tensor  # False in the padding.

    def turned(self) -> "Grids":
        return Grids(*(grid.mT for grid in self))

    def preferences(self, prior_weight: float) -> Tensor:
        """For each row's word, the log probability of each column's word."""
        scores = self.cosines / _TEMPERATURE + prior_weight * (self.prior + _PRIOR_FLOOR).log()
        return scores.masked_fill(~self.present, -1e4).log_softmax(2)

    @torch.no_grad()
    def posteriors(self, prior_weight: float) -> tuple[Tensor, Tensor]:
        """The probability of each link: if source words choose, and if target words choose."""
        by_source, by_target = (
            forward_backward(grids.preferences(prior_weight).exp(), grids.present)
            for grids in (self, self.turned())
        )
        return by_source, by_target.mT

    def similarities(self) -> Tensor:
        """For each pair, the harmonic mean over its two sides of how well their words are matched.

        This is the F-measure of BERTScore (Zhang et al. 2020), so a missing clause lowers it too.
        """
        cosines, present = self.cosines.clamp(0, 1) * self.present, self.present
        source = cosines.amax(2).sum(1) / present[:, :, 0].sum(1)
        target = cosines.amax(1).sum(1) / present[:, 0].sum(1)
        return 2 * source * target / (source + target).clamp(min=1e-9)


def jump_weights(distances: Tensor) -> Tensor:
    return torch.where(distances == 0, _STAY, _JUMP_DECAY ** (distances - 1).abs()) + _JUMP_FLOOR


def forward_backward(emissions: Tensor, present: Tensor) -> Tensor:
    """Each row's posterior over the columns. An unlinked row keeps the position before it."""
    columns = torch.arange(emissions.shape[2], device=emissions.device)
    emissions, is_column = emissions * present, present[:, :1]
    jumps = jump_weights(columns - columns[:, None]) * is_column
    jumps /= jumps.sum(2, keepdim=True)
    reached = jump_weights(columns + 1) * is_column
    arriving = reached = reached / reached.sum(2, keepdim=True)
    linked, scales = [], []
    for emission in emissions.split(1, dim=1):
        joint = arriving * emission
        reached = joint + _NULL * reached
        scales.append(reached.sum(2, keepdim=True))
        linked.append(joint / scales[-1])
        reached = reached / scales[-1]
        arriving = reached @ jumps
    future = torch.ones_like(reached)
    for row in reversed(range(len(linked))):
        linked[row] *= future
        future = ((emissions[:, row, None] * future) @ jumps.mT + _NULL * future) / scales[row]
    return torch.cat(linked, dim=1)
