method: ffnn
threshold: 0.5
options: {epochs: 2, batch_size: 4096, learning_rate: 0.01, weight_decay: 0.1, patience: 3, window: 1, embedding: 8, prefix: 4, vocabulary: 50000, min_count: 2, agreement: 0.1}
format: 1
