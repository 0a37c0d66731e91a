format: 2
text: {tokenizer: none}
features:
  phrase_table:
    type: phrase_table
    weights: [0.04, 0.04, 0.04, 0.04]
    path: phrases
  reordering:
    type: reordering
    weights: [0.06, 0.06, 0.06, 0.06, 0.06, 0.06, 0.06, 0.06]
  distortion:
    type: distortion
    weights: [0.06]
  word_penalty:
    type: word_penalty
    weights: [-0.2]
  phrase_penalty:
    type: phrase_penalty
    weights: [0.04]
  unknown_word:
    type: unknown_word
    weights: [1.0]
  lm:
    type: ngram
    weights: [0.1]
    path: lm-40d8ba44
  content_words:
    type: content_words
    weights: [0.02, 0.02]
    path: content_words-d8c61dd0
    scores: content_words-scores-9f1e1d57
combiner: linear
search: {beam: 60, distortion_limit: 6, table_limit: 20, proposals: 3, rescore: 100}
parts: {content_words-d8c61dd0: d8c61dd071d61784, content_words-scores-9f1e1d57: 9f1e1d579fb04db2, lm-40d8ba44: 40d8ba4460778b34, phrases: e69cd38d5589bd78}
# You may edit this file. Its checksum before any edit was 5161e502d260dc96
