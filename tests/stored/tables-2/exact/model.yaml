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
    path: lm-80441e1a
  content_words:
    type: content_words
    weights: [0.02, 0.02]
    path: content_words-d8c61dd0
    scores: content_words-scores-bf4302a4
combiner: linear
search: {beam: 60, distortion_limit: 6, table_limit: 20, proposals: 3, rescore: 100}
parts: {content_words-d8c61dd0: d8c61dd071d61784, content_words-scores-bf4302a4: bf4302a4c810d1b1, lm-80441e1a: 80441e1aa19999c7, phrases: b062b6ecd1f22ce2}
# You may edit this file. Its checksum before any edit was e238905c9380a108
