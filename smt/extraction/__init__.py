"""Phrase extraction and scoring."""
