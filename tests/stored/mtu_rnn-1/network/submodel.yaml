format: 1
type: mtu_rnn
weights: [0.05, 0.0]
name: mtu_rnn
options: {format: 1, precision: float32, direction: left-to-right, cell: lstm, perplexity: 21.85}
losses: [3.0841]
