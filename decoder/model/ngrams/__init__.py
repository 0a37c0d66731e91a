"""The stored layouts of n-gram models. Other code uses `decoder.model.ngram`."""
