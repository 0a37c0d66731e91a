"""Data recipes and benchmarks. Run them from the repository root with `python -m`."""
