"""Making one phrase table from several."""
