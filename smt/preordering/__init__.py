"""Learning the order of the target from word links, and putting a corpus into it."""
