"""Training the encoder-decoder."""
