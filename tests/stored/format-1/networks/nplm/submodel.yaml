format: 1
type: nplm
weights: [0.05, 0.0]
name: nplm
options: {format: 1, direction: left-to-right, history: 2, perplexity: 5.09}
