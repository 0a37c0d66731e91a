"""Spelling normalisers: a table of known words, a word LM, and a model of unseen words."""
