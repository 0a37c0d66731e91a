"""Hashes of content, which decide what can be reused."""

import hashlib
import json
from pathlib import Path

import numpy as np


def fingerprint(*parts: object) -> str:
    """Hash a path by the contents of its files, an array by its bytes, and all else as JSON.

    An object that JSON cannot hold must have a method `digest`, whose result stands for it.
    """
    encoder = json.JSONEncoder(sort_keys=True, default=lambda large: large.digest())
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path):
            for path in sorted(filter(Path.is_file, [part, *part.rglob("*")])):
                with path.open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
        elif isinstance(part, np.ndarray):
            digest.update(hashlib.sha256(part.ravel().data).digest())
        else:
            json_digest = hashlib.sha256()
            for piece in encoder.iterencode(part):
                json_digest.update(piece.encode())
            digest.update(json_digest.digest())
    return digest.hexdigest()
