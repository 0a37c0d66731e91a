method: hmm
threshold: 0.5
options: {warm_up: 3, tension: 2.0, iterations: 2, null_probability: 0.15, prefix: 4, sparsity: 0.05, cognates: 1.0}
format: 1
