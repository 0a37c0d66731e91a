"""Reordering models that see both the previous and the current phrase pair."""
