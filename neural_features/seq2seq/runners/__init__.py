"""The arithmetic of a trained encoder-decoder: native on a CPU, and in torch on a GPU."""
