"""Neural sub-models. They use only the public API of `decoder` and `smt`, as any plugin does."""
