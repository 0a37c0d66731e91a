"""Decoding a trainer's own corpus, without letting a sentence profit from having been seen."""
