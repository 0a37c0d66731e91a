format: 1
type: brae
weights: [0.1, 0.1]
name: brae
options: {format: 1}
losses: [0.9785, 0.8929, 0.8433]
