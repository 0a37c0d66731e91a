"""Experiments with `preset: normaliser`."""
