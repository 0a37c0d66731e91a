format: 1
type: seq2seq
weights: [0.2, 0.0, 0.0]
name: seq2seq
options: {format: 2, architecture: convolutional, width: 32, encoder_layers: 1, decoder_layers: 1, both_directions: false, score_source: true, direction: left-to-right, precision: float32, suggestions: 5,
  length_normalisation: 1.0, lexicon: true, recommendations: true, rare_words: true, coverage: true, position_bias: true, fertility: true, memory_match: true, shallow_fusion: 0.1, deep_fusion: true, predict: target,
  perplexity: 2.11}
losses: [1.4307, 1.1855, 1.032, 0.9617, 0.9282, 0.9014, 0.8647, 0.8247, 0.7912, 0.7663, 0.7506, 0.7455]
