"""Recursive networks over derivations (Zhang et al. 2014; Liu et al. 2014)."""
