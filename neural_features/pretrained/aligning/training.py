"""Making an encoder aligner: an HMM of the corpus, and the encoder fine-tuned on its own links.

The objective is the self-training of awesome-align (Dou and Neubig 2021). The encoder learns to
find, by similarity alone, the links that it finds with the help of the jumps and the prior.
"""

import json
from functools import partial

import numpy as np
import torch
from torch import Tensor

from decoder import Array, UserError
from neural_features.pretrained import stored
from neural_features.pretrained.aligning.aligner import FORMAT_FILE, FORMAT_VERSION
from neural_features.pretrained.aligning.encoder import Encoder
from neural_features.pretrained.aligning.pairs import HMM_FOLDER, EncodedPairs
from neural_features.pretrained.fine_tuning import fine_tune, sample_of
from neural_features.pretrained.options import AlignerOptions
from neural_features.seq2seq.pairs import Pairs
from neural_features.training.examples import training_and_held_out
from neural_features.training.loop import start_torch
from smt import TrainingJob, WordAligner

_LEARNING_RATE = 5e-4
# With sharper preferences, a link that similarity already finds has no loss. The encoder would
# otherwise learn mostly to be surer of everything, including its mistakes.
_SHARPNESS = 3


def train(job: TrainingJob, options: AlignerOptions) -> None:
    assert job.source is not None
    device, origin = start_torch(job.runtime), stored.Origin(options.encoder)
    _keep_lower_layers(origin, options.layer)
    encoder = Encoder(origin, stored.dtype_for(options.precision, device), device)
    hmm = WordAligner.train(job.source, job.target, threads=job.runtime.threads)
    hmm.save(job.folder / HMM_FOLDER)
    if options.pairs:
        _fine_tune(encoder, job, options)
    # Most of an encoder is its vocabulary's vectors, and bfloat16 halves their size.
    stored.save(job.folder, encoder.model.bfloat16(), encoder.tokenizer)
    (job.folder / FORMAT_FILE).write_text(json.dumps({"format": FORMAT_VERSION}))


def _keep_lower_layers(origin: stored.Origin, layer: int | None) -> None:
    """The layers above the one that is compared are never loaded, run or stored."""
    config = origin.config
    if config.is_encoder_decoder or not hasattr(config, "num_hidden_layers"):
        raise UserError(f"{origin.name} is not an encoder of text; name one such as LaBSE or mBERT")
    if (layer := layer or max(config.num_hidden_layers // 2, 1)) > config.num_hidden_layers:
        raise UserError(
            f"{origin.name} has only {config.num_hidden_layers} layers; lower the layer"
        )
    config.num_hidden_layers = layer
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layer]


class _Examples(Pairs):
    """A batch is the numbers of its pairs."""

    def __init__(self, pairs: EncodedPairs, rows: Array) -> None:
        source, target = (side.ids.take(rows) for side in pairs.sides)
        super().__init__(source, target, torch.device("cpu"))
        self._rows = torch.from_numpy(rows)

    def take(self, rows: Tensor) -> list[Tensor]:
        return [self._rows[rows.unique_consecutive()]]


def _loss(pairs: EncodedPairs, prior_weight: float, rows: Tensor) -> Tensor:
    grids = pairs.grids(rows.numpy())
    with torch.autocast(grids.cosines.device.type, enabled=False):
        by_source, by_target = grids.posteriors(prior_weight)
    links, sharp = by_source * by_target > 0.25, grids._replace(cosines=_SHARPNESS * grids.cosines)
    found = sharp.preferences(0) + sharp.turned().preferences(0).mT
    return -(found * links).sum() / (2 * links.sum().clamp(min=1))


def _fine_tune(encoder: Encoder, job: TrainingJob, options: AlignerOptions) -> None:
    assert job.source is not None
    rows = sample_of(np.arange(len(job.target)), options.pairs, job)
    sample = job.source.take(rows), job.target.take(rows)
    pairs = EncodedPairs(*sample, encoder, job.folder, job.runtime)
    training, held_out = (_Examples(pairs, part) for part in training_and_held_out(len(rows)))
    fine_tune(
        encoder.model,
        partial(_loss, pairs, options.prior),
        (training, held_out),
        options.rank,
        encoder.model.dtype,
        options.for_the_loop(_LEARNING_RATE),
        job,
    )
