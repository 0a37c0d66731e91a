format: 1
languages: {source: eo, target: en}
tokenizer: words
max_words: 100
