"""Benchmarks of systems that have little text to learn from."""
