"""Our speed and quality beside those of Moses, Moses2, lmplz and fast_align."""
