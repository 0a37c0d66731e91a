format: 1
type: rae_reordering
weights: [0.01, 0.01, 0.01, 0.08]
name: rae_reordering
options: {format: 1}
losses: [3.5718, 3.5052, 3.4797]
