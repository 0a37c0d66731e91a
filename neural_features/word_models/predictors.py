"""Training any network that predicts words, from a job to a sub-model."""

import logging
import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from decoder import Array, Ragged, Text
from neural_features.common.contexts import with_end
from neural_features.common.orientation import Orientation
from neural_features.common.stored import FORMAT_VERSION, StoredNetwork
from neural_features.common.word_ids import UNKNOWN, WordIds
from neural_features.training.examples import Table, mapped, training_and_held_out
from neural_features.training.loop import fit, start_torch
from neural_features.training.options import PredictorOptions
from neural_features.word_models.sentences import Sentences
from smt import Links, SubModel, TrainingJob

logger = logging.getLogger(__name__)

# These weigh the log probability and the count of unknown words.
_STARTING_WEIGHTS = [0.05, 0.0]
_KEPT_OPTIONS = {"window", "history", "cell", "precision", "proposals", "direction", "predict"}


def train_predictor(
    kind: str,
    job: TrainingJob,
    options: PredictorOptions,
    examples: Callable[[Ragged, Ragged, Links], list[Array]],
    build: Callable[[int, Tensor], nn.Module],
    *,
    by_sentence: bool = False,
) -> SubModel:
    """Train and save a network that predicts words, and describe it as a sub-model.

    `examples` turns source, target and links into the network's input arrays, the last of which
    holds the predicted words. `build` gets the number of source words and the counts of the target
    words, and makes a network whose last layer is called `output`.
    """
    device = start_torch(job.runtime)
    orientation = Orientation.of(options.model_dump())
    empty = Ragged(np.empty(0, np.int32), np.zeros(len(job.target) + 1, np.int64))
    source_text, target_text, links = orientation.turn(
        job.source or Text([], empty), job.target, job.links or Links(empty, empty)
    )
    source_ids, target_ids = (
        WordIds.most_frequent(text, options.vocabulary, options.min_count)
        for text in (source_text, target_text)
    )
    source, target = source_ids.encode(source_text), target_ids.encode(target_text)

    def examples_of(rows: Array) -> list[Array]:
        return examples(source.take(rows), target.take(rows), links.take(rows))

    def table(rows: Array) -> Table:
        arrays = mapped(examples_of, rows, job)
        if by_sentence:
            return Sentences(arrays, source.take(rows), with_end(target.take(rows)), job, device)
        return Table(arrays, device)

    training, held_out = map(table, training_and_held_out(len(target)))
    counts = torch.bincount(training.columns[-1], minlength=len(target_ids)).float().cpu()
    network = build(len(source_ids), counts)
    perplexity = math.exp(fit(network, training, held_out, options, job, device))
    logger.info("Held-out perplexity of %s: %.2f", kind + orientation.suffix, perplexity)

    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    # The unknown word stands for all rare words, so its probability is divided among them.
    rare_words = np.unique(target_text.ids.values[target.values == UNKNOWN])
    weights["output.bias"][UNKNOWN] -= math.log(max(len(rare_words), 1))
    StoredNetwork(weights, source_ids, target_ids).save(job.folder)
    kept = options.model_dump(include=_KEPT_OPTIONS)
    return SubModel(
        type=kind,
        name=kind + orientation.suffix,
        weights=_STARTING_WEIGHTS,
        options={"format": FORMAT_VERSION, **kept, "perplexity": round(perplexity, 2)},
    )
