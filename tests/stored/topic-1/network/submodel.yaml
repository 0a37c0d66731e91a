format: 1
type: topic
weights: [0.05, 0.0, 0.0]
name: topic
options: {format: 1, context: 4}
losses: [2.0614, 1.6764, 1.6391, 1.6313]
