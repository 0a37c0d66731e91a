"""Training on trees, whose nodes get their vectors one level at a time."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from decoder import Array, Trees
from smt import TrainingJob


class Levels(NamedTuple):
    """Joins in the order of their heights, so that each level takes one call of a layer."""

    order: Array  # The rows of `trees.joins`, sorted by height.
    places: Array  # For each node, its row among the leaves followed by the sorted joins.
    sizes: list[int]

    @classmethod
    def of(cls, trees: Trees, leaves: int) -> "Levels":
        order = np.argsort(trees.heights, kind="stable")
        places = np.append(np.arange(leaves), leaves + order.argsort())
        return cls(order, places, np.bincount(trees.heights, minlength=2)[1:].tolist())


def composed(
    leaves: Tensor, children: Tensor, sizes: list[int], compose: Callable[[int, Tensor], Tensor]
) -> Tensor:
    """The vectors of the leaves, and then of the sorted joins.

    `children` has the places of each sorted join's two parts. `compose(level, pairs)` gets a row
    with both parts' vectors for each join of the level.
    """
    vectors = leaves
    for level, places in enumerate(children.split(sizes)):
        pairs = vectors.index_select(0, places.flatten()).view(len(places), 2 * leaves.shape[1])
        vectors = torch.cat([vectors, compose(level, pairs)])
    return vectors


def second_stage(job: TrainingJob) -> TrainingJob:
    """The job of training a model of joins, after the model of steps that it belongs to."""
    return replace(job, checkpoints=job.checkpoints / "joins", losses=[])


def placed(array: Array, device: torch.device) -> Tensor:
    """Integers become indices."""
    tensor = torch.from_numpy(np.ascontiguousarray(array)).to(device)
    return tensor if tensor.is_floating_point() else tensor.long()
