"""Training the joint model."""

import logging
import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from decoder import Array, Ragged, Settings
from neural_features.nnjm.contexts import affiliations, windows, with_end
from neural_features.nnjm.options import (
    FORMAT_VERSION,
    SOURCE_WORDS_FILE,
    TARGET_WORDS_FILE,
    WEIGHTS_FILE,
    NnjmOptions,
)
from neural_features.word_ids import WordIds
from smt import Links, SubModel, TrainingJob

logger = logging.getLogger(__name__)

# The log probability, and the count of unknown words, which that probability flatters.
_STARTING_WEIGHTS = [0.05, -0.1]


def examples(source: Ragged, target: Ragged, links: Links, options: NnjmOptions) -> list[Array]:
    """The source window, the history and the word, for each target word and each sentence end."""
    positions = affiliations(target, source.lengths, links.source, links.target)
    positions = np.insert(positions, target.offsets[1:], source.lengths)
    source, target = with_end(source), with_end(target)
    around = windows(source, range(-options.window, options.window + 1))
    history = windows(target, range(-options.history, 0))
    return [around[source.offsets[target.rows] + positions], history, target.values]


class NnjmTrainer:
    """A neural joint model: each target word from its history and a window of the source."""

    Options: ClassVar[type[Settings]] = NnjmOptions
    needs: ClassVar[Sequence[str]] = ("source", "target", "links")

    def train(self, job: TrainingJob, options: NnjmOptions) -> SubModel:
        # Imported here, so that listing the options stays quick.
        import torch
        from safetensors.torch import save_file

        from neural_features.examples import Table, training_and_held_out
        from neural_features.nnjm.network import JointNetwork
        from neural_features.training import fit, start_torch

        assert job.source is not None and job.links is not None
        device = start_torch(job.runtime)
        source_ids, target_ids = (
            WordIds.most_frequent(text, options.vocabulary, options.min_count)
            for text in (job.source, job.target)
        )
        source, target = source_ids.encode(job.source), target_ids.encode(job.target)
        training, held_out = (
            Table(
                examples(source.take(rows), target.take(rows), job.links.take(rows), options),
                device,
            )
            for rows in training_and_held_out(len(target))
        )
        counts = torch.bincount(training.columns[-1], minlength=len(target_ids)).float().cpu()
        network = JointNetwork(len(source_ids), counts, options)
        loss = fit(network, training, held_out, options, job, device)
        logger.info("Held-out perplexity of the joint model: %.2f", math.exp(loss))

        save_file(network.state_dict(), job.folder / WEIGHTS_FILE)
        source_ids.save(job.folder / SOURCE_WORDS_FILE)
        target_ids.save(job.folder / TARGET_WORDS_FILE)
        shape = {"format": FORMAT_VERSION, "window": options.window, "history": options.history}
        return SubModel(type="nnjm", weights=_STARTING_WEIGHTS, options=shape)
