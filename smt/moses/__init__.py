"""Exchanging models with Moses."""
