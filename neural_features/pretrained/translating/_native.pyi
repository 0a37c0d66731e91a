from decoder import Array

LANES: int  # The width of a head must be a multiple of this.

def attend(queries: Array, keys: Array, values: Array, rows: Array, bias: Array) -> Array:
    """softmax(q·k + bias) v for `queries` of shape [prefixes, queries, width].

    `keys` and `values` hold the bits of bfloat16 numbers, in the shape [slots, heads, width].
    Prefix i sees the slots `rows[i]`, and `bias` has the shape [prefixes, queries, seen].
    """
