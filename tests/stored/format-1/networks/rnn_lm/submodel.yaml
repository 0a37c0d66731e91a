format: 1
type: rnn_lm
weights: [0.05, 0.0]
name: rnn_lm
options: {format: 1, direction: left-to-right, cell: lstm, perplexity: 14.08}
