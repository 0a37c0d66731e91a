from decoder import Array

HEAD_WIDTH: int

def attend(queries: Array, matrix: Array, column: int, rows: Array) -> Array: ...
