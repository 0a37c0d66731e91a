format: 1
type: rae_reordering
weights: [0.01, 0.01, 0.01, 0.08]
name: rae_reordering
options: {format: 1}
losses: [3.7327, 3.7279, 3.726]
