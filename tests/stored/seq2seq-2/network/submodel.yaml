format: 1
type: seq2seq
weights: [0.2, 0.0, 0.0, 0.05]
name: seq2seq
options: {format: 2, architecture: transformer, width: 32, encoder_layers: 1, decoder_layers: 1, both_directions: true, direction: left-to-right, precision: int8, suggestions: 5, length_normalisation: 1.0,
  predict: target, perplexity: 12.3}
losses: [2.7275, 2.6316, 2.5752, 2.5253, 2.5097]
