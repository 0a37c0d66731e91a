"""The encoder-decoder (Bahdanau et al. 2015; Vaswani et al. 2017), over subwords.

p(e | f) = Π_i p(e_i | e_1 … e_{i-1}, f)
"""

from neural_features.common.orientation import Orientation
from neural_features.seq2seq.learning.recipes import completed
from neural_features.seq2seq.methods.catalogue import kinds_of
from neural_features.seq2seq.methods.options import MethodOptions
from neural_features.seq2seq.options import Options as Seq2seqOptions
from neural_features.seq2seq.options import SearchOptions, Shape
from neural_features.seq2seq.stored import FORMAT_VERSION
from smt import SubModel, TrainingJob

# The weights with which the log probability of the target starts, and that of any variant.
_LEADING_WEIGHT, _SUPPORTING_WEIGHT = 0.2, 0.05
_KEPT_OPTIONS = {
    *Shape.model_fields,
    *SearchOptions.model_fields,
    *MethodOptions.model_fields,
    "direction",
    "predict",
} - {"parent"}  # A path means nothing on another machine.


class Trainer:
    """An encoder-decoder, which translates alone or scores the phrase-based search."""

    needs = ("source", "target")
    Options = Seq2seqOptions

    def further_files(self, options: Seq2seqOptions) -> list[str]:
        return [
            "weights",
            *sorted({side for kind in kinds_of(options) for side in kind.monolingual}),
        ]

    def train(self, job: TrainingJob, options: Seq2seqOptions) -> SubModel:
        from neural_features.seq2seq.learning.training import train_seq2seq

        options = completed(options, len(job.target))
        orientation = Orientation.of(options.model_dump())
        perplexity = round(train_seq2seq(job, options, orientation), 2)
        kept = options.model_dump(include=_KEPT_OPTIONS, exclude_none=True)
        weights = [_SUPPORTING_WEIGHT if orientation.suffix else _LEADING_WEIGHT, 0.0, 0.0]
        weights += [_SUPPORTING_WEIGHT] * (options.scored_directions - 1)
        return SubModel(
            type="seq2seq",
            name="seq2seq" + orientation.suffix,
            weights=weights,
            options={"format": FORMAT_VERSION, **kept, "perplexity": perplexity},
        )
