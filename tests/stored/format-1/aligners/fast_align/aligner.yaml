method: fast_align
threshold: 0.5
options: {iterations: 4, null_probability: 0.08}
format: 1
