"""Choosing the weights of a model."""
