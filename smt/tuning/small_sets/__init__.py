"""Keeping tuning from learning the accidents of its set: its noise and its mismatched lines."""
