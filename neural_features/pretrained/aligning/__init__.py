"""The aligner `encoder`, which links the words that a multilingual encoder finds alike."""
