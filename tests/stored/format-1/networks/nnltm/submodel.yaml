format: 1
type: nnltm
weights: [0.05, 0.0]
name: nnltm
options: {format: 1, window: 1, predict: target, perplexity: 3.57}
