"""The choice between exact and compact storage, for phrase tables and n-gram models."""

from typing import Literal

Storage = Literal["auto", "exact", "compact"]

# An exact table or model of this size takes under 20 MB, so little is gained by making it smaller.
_MOST_EXACT = 1_000_000


def is_exact(storage: Storage, size: int) -> bool:
    """`size` is the number of phrase pairs or n-grams."""
    return storage == "exact" or (storage == "auto" and size <= _MOST_EXACT)
