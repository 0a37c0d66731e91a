"""Methods that make more training pairs."""
