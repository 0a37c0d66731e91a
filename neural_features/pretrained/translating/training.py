"""Making the sub-model: a copy of the network, perhaps fine-tuned on the corpus."""

import hashlib
import logging
import math
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from decoder import Ragged, UserError
from neural_features.pretrained import stored
from neural_features.pretrained.fine_tuning import fine_tune, sample_of
from neural_features.pretrained.options import FeatureOptions, UseOptions
from neural_features.pretrained.translating.feature import SPELLER_FOLDER, StoredOptions
from neural_features.pretrained.translating.network import Network
from neural_features.pretrained.translating.states import States
from neural_features.seq2seq.pairs import PADDING, Pairs, padded
from neural_features.training.examples import training_and_held_out
from neural_features.training.loop import start_torch
from smt import SubModel, TrainingJob

logger = logging.getLogger(__name__)

# These weigh the log probability and the counts of subwords, unknown subwords and improvised words.
_STARTING_WEIGHTS = [0.1, 0.0, 0.0, 0.0]
_LEARNING_RATES = {"adapters": 2e-3, "whole": 3e-4}
_LONGEST = 256


def train(job: TrainingJob, options: FeatureOptions) -> SubModel:
    device, origin = start_torch(job.runtime), stored.Origin(options.model)
    network, perplexity = Network(origin, options, torch.float32, device), None
    _check_steps(network, origin.name)
    if options.fine_tune != "none":
        perplexity = round(math.exp(_fine_tune(network, job, options)), 2)
        logger.info("Held-out perplexity of %s: %.2f", options.model, perplexity)
    stored.save(job.folder, network.model, network.subwords.tokenizer)
    job.speller.save(job.folder / SPELLER_FOLDER)
    kept = StoredOptions(
        **options.model_dump(include={*UseOptions.model_fields}),
        model=Path(origin.name).name if origin.is_local else origin.name,
        digest=_digest(job.folder),
        perplexity=perplexity,
    )
    return SubModel(
        type="pretrained",
        weights=_STARTING_WEIGHTS,
        mode="rescore",
        options=kept.model_dump(exclude_none=True),
    )


def _check_steps(network: Network, name: str) -> None:
    """Refuse a network whose state is more than keys and values, as a recurrent network's is."""
    subwords, sources = network.subwords, ["One, two, three."]
    target = Ragged.of([ids[: subwords.room] for ids in subwords.targets(sources)])
    examples = _Examples(
        subwords.encoder_inputs(sources), subwords.leads(sources), target, network.device
    )
    try:
        whole = -float(_loss(network, *examples.take(torch.zeros(1, dtype=torch.int64))))
        states = States(network, sources)
        stepwise = states.scores(states.paths(states.starts, target).values).mean()
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise UserError(f"{name} cannot be run as a transformer of text ({error})") from error
    if not math.isclose(whole, stepwise, abs_tol=0.01):
        raise UserError(f"{name} cannot be run a subword at a time; choose another network")


class _Examples(Pairs):
    """A batch has the encoder's inputs, the decoder's inputs, and the subwords to predict."""

    def __init__(self, inputs: Ragged, leads: Ragged, target: Ragged, device: torch.device) -> None:
        super().__init__(inputs, target, device)
        rows = list(zip(leads.tolist(), target.tolist(), strict=True))
        read = Ragged.of((lead + ids)[:-1] for lead, ids in rows)
        predicted = Ragged.of([PADDING] * len(lead[1:]) + ids for lead, ids in rows)
        self._columns = inputs, read, predicted

    def take(self, rows: Tensor) -> list[Tensor]:
        pairs = rows.unique_consecutive().numpy()
        return [padded(column.take(pairs)).to(self._device) for column in self._columns]


def _loss(network: Network, encoder_inputs: Tensor, inputs: Tensor, labels: Tensor) -> Tensor:
    logits = network.logits(encoder_inputs, inputs).flatten(0, 1)
    return torch.nn.functional.cross_entropy(logits, labels.ravel(), ignore_index=PADDING)


def _fine_tune(network: Network, job: TrainingJob, options: FeatureOptions) -> float:
    assert job.source is not None
    subwords, speller = network.subwords, job.speller
    rows = sample_of(np.arange(len(job.target)), options.pairs, job)
    words = job.source.take(rows).sentences(), job.target.take(rows).sentences()
    sources, targets = (
        list(map(speller.source_text, words[0])),
        list(map(speller.target_text, *words)),
    )
    target = Ragged.of([*ids, subwords.end] for ids in subwords.targets(targets))
    longest = min(_LONGEST, subwords.room)
    if not len(usable := np.flatnonzero(target.lengths <= longest)):
        raise UserError(f"every pair has more than {longest} subwords; split them into sentences")
    inputs, leads = subwords.encoder_inputs(sources), subwords.leads(sources)
    training, held_out = (
        _Examples(inputs.take(part), leads.take(part), target.take(part), network.device)
        for part in map(usable.take, training_and_held_out(len(usable)))
    )
    return fine_tune(
        network.model,
        partial(_loss, network),
        (training, held_out),
        options.rank if options.fine_tune == "adapters" else None,
        stored.dtype_for(options.precision, network.device),
        options.for_the_loop(_LEARNING_RATES[options.fine_tune]),
        job,
    )


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return digest.hexdigest()[:16]
