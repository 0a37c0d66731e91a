"""What a language pair with little text gains from other languages and other domains."""
