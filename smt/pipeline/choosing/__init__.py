"""Building several baselines in one run, and choosing among them on the dev set."""
