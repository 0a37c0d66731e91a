"""Matrices are float32. The kernels that training uses also take bfloat16, viewed as int16.

`by_x` is the gradient of the loss with respect to x.
"""

from typing import TypeAlias

from decoder import Array

HEAD_WIDTH: int

# A matrix, or a matrix and the int64 numbers of some of its rows, which are then read in place.
_Rows: TypeAlias = Array | tuple[Array, Array]

def instruction_sets() -> list[str]:
    """The sets that this CPU can run. The first is the fastest, and is used by default."""

def use(instruction_set: str) -> None:
    """Change the set. A `Linear` keeps the set for which it was packed."""

def multiplies_bfloat16() -> bool: ...
def empty(count: int, width: int) -> Array:
    """An uninitialised matrix that starts at a cache line."""

class Linear:
    """inputs × weightᵀ + bias. In int8, each row of the inputs and of the weight is rounded to 255
    levels, between plus and minus its largest magnitude.
    """

    def __init__(self, weight: Array, bias: Array | None, precision: str) -> None: ...
    def __call__(
        self, inputs: _Rows, *, rectify: bool = False, out: Array | None = None, add: bool = False
    ) -> Array:
        """With `add`, the results are added to `out`."""

    def predict(
        self, inputs: _Rows, count: int = 0, first_output: int = 0
    ) -> tuple[Array, Array, Array]:
        """Each row's log Σ exp(result), its `count` highest results, and their outputs.

        The outputs below `first_output` are part of the sum, but are never among the highest.
        """

    def rounded(self, values: _Rows) -> Array:
        """The rows of inputs or weights, as this layer's precision sees them."""

class Edges:
    """The edges of a tree of prefixes."""

    def follow(self, parents: Array, words: Array, next_node: int) -> tuple[Array, Array]:
        """The node after each parent and word, and the rows that made new nodes.

        New nodes are numbered from `next_node`, in the order of their rows.
        """

    def replace(self, parents: Array, words: Array, nodes: Array) -> None:
        """Forget all edges but these."""

def dots(left: _Rows, right: _Rows, shift: _Rows | None = None) -> Array:
    """left · right for each row, or with a shift, tanh(left + shift) · right."""

def attend_to_rows(queries: _Rows, memory: Array, seen: _Rows) -> Array:
    """Let query i attend to the rows `seen[i]` of `memory`, which is padded with -1.

    A row of the memory holds keys and then values.
    """

def lstm(
    from_input: _Rows, from_state: _Rows, cell: _Rows, next_cell: _Rows, next_state: _Rows
) -> None:
    """One step, from the two parts of the gates. The last two arguments are written."""

def gru(from_input: _Rows, from_state: _Rows, state: _Rows, next_state: _Rows) -> None: ...
def normalise(x: Array, gain: Array, bias: Array) -> Array: ...
def normalise_back(x: Array, gain: Array, by_normed: Array) -> tuple[Array, Array, Array]:
    """The gradients by `x`, by the gain and by the bias."""

def attend(
    queries: Array, memory: Array, query_offsets: Array, key_offsets: Array, causal: bool
) -> Array:
    """Attention within each sentence. No sentence is empty; rows after the last one give 0."""

def attend_back(
    queries: Array,
    memory: Array,
    query_offsets: Array,
    key_offsets: Array,
    causal: bool,
    by_mixed: Array,
) -> tuple[Array, Array]:
    """The gradients by the queries and by the memory."""

def loss_and_gradient(
    scores: Array,
    bias: Array,
    labels: Array,
    classes: int,
    smoothing: float,
    consistency: float,
    by_bias: Array,
) -> float:
    """Return the summed loss, overwrite `scores` with its gradient, and add to the row `by_bias`.

    `scores` has a row for each label, or two such blocks. A negative label marks filler. The width
    is a multiple of HEAD_WIDTH, and `bias` must be very low beyond the classes.
    """
