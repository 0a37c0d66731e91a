from typing import TypeAlias

from decoder.ragged import Array, Ragged
from smt.alignment.parameters import Parameters

Rows: TypeAlias = tuple[Array, Array]

LONGEST_SENTENCE: int
JUMP_REACH: int

def cooccurrences(source: Ragged, target: Ragged, source_words: int, target_words: int) -> Rows: ...
def expect(
    parameters: Parameters, source: Ragged, target: Ragged, agree: bool, threads: int
) -> list[tuple[Array, Array, Array, Array]]: ...
def predict(
    parameters: Parameters, source: Ragged, target: Ragged, threads: int
) -> tuple[Array, Array, Rows, Rows, Array]: ...
def symmetrise(
    forward: Ragged, reverse: Ragged, grow_diagonally: bool, final_unaligned: int
) -> tuple[Rows, Rows]: ...
def number_keys(keys: Array) -> Array: ...
