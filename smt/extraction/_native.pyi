from typing import TypeAlias

from decoder.phrase_table import ReorderingModel
from decoder.ragged import Array
from smt.extraction.counting import CorpusSide

Rows: TypeAlias = tuple[Array, Array]

def count_phrases(
    source: CorpusSide,
    target: CorpusSide,
    max_length: int,
    reordering: ReorderingModel | None,
    threads: int,
) -> tuple[Rows, Array, Rows, Array, Array, Array, Array, Array, Array, Rows]: ...
