"""Vectors for phrases, and the models that score a pair by how near its two vectors lie."""
