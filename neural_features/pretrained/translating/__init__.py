"""The feature `pretrained`: an encoder-decoder or a causal LM that scores and translates."""
