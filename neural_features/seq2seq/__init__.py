"""An encoder-decoder over subwords, alone and as a feature."""
