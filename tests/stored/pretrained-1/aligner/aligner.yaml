method: encoder
threshold: 0.5
options: {pairs: 0, rank: 16, epochs: 1, batch_size: 512, learning_rate: null, encoder: bert, layer: null, prior: 0.25, precision: float32}
format: 1
