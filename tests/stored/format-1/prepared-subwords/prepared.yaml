format: 1
languages: {source: eo, target: en}
tokenizer: sentencepiece
subwords: 20
