format: 1
type: maxent_reordering
weights: [0.01, 0.01, 0.01]
name: maxent_reordering
options: {format: 1}
losses: [0.2699, 0.1711, 0.1531]
