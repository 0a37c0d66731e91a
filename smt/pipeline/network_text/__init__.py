"""Text that only networks learn from: synthetic pairs, and pairs of other languages."""
