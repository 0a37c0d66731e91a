"""Putting a source sentence into the order of its translation before it is searched."""
