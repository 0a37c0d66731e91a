"""Networks that others have trained: a feature that scores and translates, and an aligner."""
