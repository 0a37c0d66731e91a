"""Scoring the joins of a chart search, whose two parts are whole blocks of phrases."""
