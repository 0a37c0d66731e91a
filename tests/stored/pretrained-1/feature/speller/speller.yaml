{format: 1, tokenizer: words}
