"""Tuning the ranking of n-best lists, when the search keeps the weights that it has."""
