"""Making a system from two others that share a language."""
