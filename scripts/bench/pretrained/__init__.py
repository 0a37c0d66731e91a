"""Benchmarks of the pretrained feature and of the encoder aligner."""
