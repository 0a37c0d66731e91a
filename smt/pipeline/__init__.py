"""The whole way from a corpus to a tested model."""
