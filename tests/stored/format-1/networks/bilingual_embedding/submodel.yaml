format: 1
type: bilingual_embedding
weights: [0.05]
name: bilingual_embedding
options: {format: 1}
losses: [2.4964, 2.1388, 2.0729]
