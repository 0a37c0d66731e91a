format: 1
type: cptm
weights: [0.05]
name: cptm
options: {format: 1}
losses: [0.5878, 0.5874, 0.5873]
