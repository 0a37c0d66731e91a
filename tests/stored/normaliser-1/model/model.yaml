format: 2
languages: {source: old, target: modern}
text: {tokenizer: spellings, path: text, protect: markup}
features:
  phrase_table:
    type: phrase_table
    weights: [1.0]
    path: phrases
  phrase_penalty:
    type: phrase_penalty
    weights: [-1.0]
  unknown_word:
    type: unknown_word
    weights: [0.0]
  lm:
    type: ngram
    weights: [0.2]
    path: lm-d4cfa70b
  spelling:
    type: spelling
    weights: [1.0, -0.2]
    path: spelling-6d108860
combiner: linear
search: {algorithm: stack, beam: 60, distortion_limit: 0, span_limit: 20, table_limit: 20, proposals: 3, rescore: 100}
parts: {lm-d4cfa70b: d4cfa70b93980fc6, phrases: 1addd10044284265, spelling-6d108860: 6d108860fee20772, text: aaa9b3ea459e96cc}
# You may edit this file. Its checksum before any edit was c373aeaa341f8fdb
