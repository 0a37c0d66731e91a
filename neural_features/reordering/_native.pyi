from typing import TypeAlias

from decoder import Array, Ragged

Layer: TypeAlias = tuple[Array, Array]  # Weights with a row for each input, and the bias.

class PhraseEncoder:
    def __init__(self, words: Array, encoder: Layer, decoder: Layer, first: Layer) -> None: ...

class Classifier:
    def __init__(
        self,
        source: PhraseEncoder,
        target: PhraseEncoder,
        output_weight: Array,
        output_bias: Array,
        threads: int,
    ) -> None: ...
    def start(self, source: Ragged, target: Ragged) -> None: ...
    def scores(self, previous: Array, current: Array, moves: Array) -> Array: ...
