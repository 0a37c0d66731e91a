"""The files that only some trainers take: weights of pairs, and monolingual text."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from decoder.base.errors import UserError
from decoder.base.ragged import Array
from decoder.files.lines import StrPath, stream_lines
from smt.corpus.parallel_text import read_monolingual

_HEAVIEST = 100


def further_files(trainer: Any, options: Any) -> Collection[str]:
    return trainer.further_files(options) if hasattr(trainer, "further_files") else ()


def read_further(
    kind: str, taken: Collection[str], given: Mapping[str, StrPath], pairs: int, encoding: str
) -> dict[str, Any]:
    """The fields of a `TrainingJob` that these files fill."""
    for name in given.keys() - set(taken):
        flag = name.replace("_", "-")
        raise UserError(f"with these options, {kind} has no use for --{flag}; leave it out")
    return {
        name: _read_weights(path, pairs, encoding)
        if name == "weights"
        else read_monolingual([path], encoding)
        for name, path in given.items()
    }


def _read_weights(path: StrPath, pairs: int, encoding: str) -> Array:
    lines = enumerate(stream_lines(path, encoding), 1)
    weights = [_weight(line, f"{path}, line {number}") for number, line in lines if line.strip()]
    if len(weights) != pairs:
        raise UserError(
            f"{path} has {len(weights):,} weights, and the corpus has {pairs:,} usable pairs; "
            "give one for each, and take empty and overlong pairs out of all the files"
        )
    return np.array(weights)


def _weight(line: str, place: str) -> float:
    try:
        if 0 < (weight := float(line)) <= _HEAVIEST:
            return weight
    except ValueError:
        pass
    raise UserError(f"{place}: expected a number above 0 and up to {_HEAVIEST}, such as 0.5")
