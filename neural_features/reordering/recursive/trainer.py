"""The type-dependent recursive network (Zhang et al. 2014), and R2NN (Liu et al. 2014).

    a phrase pair:  h = tanh(L [its words] + b)
    a join:         h = tanh(W_t [h_left; h_right] + U_t x + b_t)

The type t is straight or inverted. Only R2NN has the recurrent input x, which holds what the two
parts cannot know: the source words around the join's bounds, and the target words at its seam.
Each node has the outputs V_t h, and a derivation's scores are sums over its nodes.
"""

from neural_features.phrase_vectors.corpus import Corpus
from neural_features.reordering.recursive.options import RecursiveOptions
from smt import SubModel, TrainingJob

_STARTING_WEIGHTS = [0.08, 0.02, 0.05]


class Trainer:
    """Scores the tree of a chart search's derivation, node by node."""

    needs = ("source", "target", "links")
    Options = RecursiveOptions

    def train(self, job: TrainingJob, options: RecursiveOptions) -> SubModel:
        from neural_features.reordering.recursive.network import train_recursive

        corpus = Corpus(job, options)
        return corpus.save_sub_model(
            "recursive", train_recursive(corpus, options), _STARTING_WEIGHTS
        )
