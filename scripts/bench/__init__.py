"""Our speed and quality beside those of Moses, Moses2, lmplz, fast_align and eflomal."""
