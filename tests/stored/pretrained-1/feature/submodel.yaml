format: 1
type: pretrained
weights: [0.1, 0.0, 0.0, 0.0]
name: pretrained
mode: rescore
options: {prompt: 'to English: ', suggestions: 1, guidance: 0.5, precision: float32, format: 1, model: t5, digest: c8693aa399426875}
