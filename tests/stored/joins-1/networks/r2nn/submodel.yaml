format: 1
type: recursive
weights: [0.08, 0.02, 0.05]
name: recursive
options: {format: 1}
losses: [13.1797, 13.1506, 13.1407]
