from decoder.base.ragged import Array, Ragged

WIDTH: int
MATRIX_ROWS: int
FIRST_EMBEDDING: int
UNKNOWN: int

class Parsed:
    sentence: Array
    positions: tuple[Array, Array]
    scores: Array
    met_damage: bool

def parse(
    weights: Array, sentences: Ragged, *, marks: Array, count: int, margin: float, threads: int
) -> Parsed: ...

class Learner:
    def __init__(self, weights: Array) -> None: ...
    def add_gradient(self, sentences: Ragged, ranks: Array, *, trust: float) -> float: ...
    def gradient(self) -> Array: ...
    def step(self, *, rate: float, decay: float) -> None: ...
