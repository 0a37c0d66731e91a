"""Guessing the modern spelling of a word that the training tables do not have."""
