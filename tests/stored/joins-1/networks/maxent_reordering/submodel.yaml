format: 1
type: maxent_reordering
weights: [0.01, 0.01, 0.01]
name: maxent_reordering
options: {format: 1}
losses: [0.9498, 0.8478, 0.8129, 0.7965, 0.7865, 0.7819, 0.7799, 0.7796]
