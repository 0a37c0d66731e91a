format: 1
languages: {source: eo, target: en}
tokenizer: words
data:
  train: {source: train.eo, target: train.en}
  dev: {source: dev.eo, target: [dev.en]}
  test: {source: test.eo, target: test.en}
  monolingual: [train.en]
  encoding: utf-8
  max_words: 50
alignment: {method: hmm, symmetrisation: posterior, threshold: 0.4, options: {tension: 1}}
phrases: {max_length: 3, smoothing: kneser-ney, reordering: hier-mslr}
lm: {order: 3}
features:
  nnjm: {embedding: 8, hidden: 16, window: 1, history: 2, epochs: 2}
search: {beam: 20, distortion_limit: 6, table_limit: 10, proposals: 2, rescore: 50}
tuning: {method: mert, combiner: linear, rounds: 2, nbest: 20}
seed: 2
output: out
