"""Guessing the translations of words that the training text lacks. `guessing.py` is the way in."""
