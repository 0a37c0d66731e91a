format: 1
type: nnjm
weights: [0.05, -0.1]
name: nnjm
options: {format: 1, window: 1, history: 2}
