format: 1
type: nnjm
weights: [0.05, 0.0]
name: nnjm_t2s_r2l
options: {format: 1, window: 1, predict: source, direction: right-to-left, history: 3, perplexity: 4.17}
