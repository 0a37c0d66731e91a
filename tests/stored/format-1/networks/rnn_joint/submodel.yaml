format: 1
type: rnn_joint
weights: [0.05, 0.0]
name: rnn_joint
options: {format: 1, window: 1, predict: target, direction: left-to-right, cell: gru, perplexity: 5.33}
