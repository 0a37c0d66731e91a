"""The training loop that all neural sub-models share."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from decoder import Array, Runtime, UserError
from neural_features.training.checkpoint import Checkpoint
from neural_features.training.devices import has_bfloat16, torch_device
from neural_features.training.examples import Examples, Table, mapped, training_and_held_out
from neural_features.training.options import TrainingOptions
from neural_features.training.split_steps import parts_of_a_step, split_backward
from neural_features.training.team import Team
from smt import TrainingJob, progress

logger = logging.getLogger(__name__)

_WARM_UP_SHARE = 0.03
# Beyond _SMALL_CORPUS examples, the default number of epochs falls with the square root of the
# number of examples.
_SMALL_CORPUS, _MOST_EPOCHS, _LEAST_EPOCHS = 400_000, 8, 2

Loss = Callable[..., Tensor]
Map = Callable[..., Iterable[Any]]


@dataclass(frozen=True)
class Regime:
    """The choices about training that a model makes and its user does not.

    Small corpora get smaller batches, so that an epoch still has about `steps_per_epoch` steps.
    With `rows_per_part`, a CPU splits each step as `split_steps` describes. The `early_epochs`
    train for another goal than the rest, so training neither stops in them nor keeps their weights.
    `before_epoch` is told the number of epochs that are done.
    """

    optimiser: Callable[[nn.Module, float], torch.optim.Optimizer] | None = None
    steps_per_epoch: int = 300
    smallest_batch: int = 32
    averaged_epochs: int = 1
    rows_per_part: int | None = None
    bfloat16_on_cpu: bool = False
    early_epochs: int = 0
    before_epoch: Callable[[int], None] | None = None


def start_torch(runtime: Runtime) -> torch.device:
    """Apply the threads and the seed. Call this before building a network that is to be trained."""
    torch.manual_seed(runtime.seed)
    return torch_device(runtime)


def train_network(
    network: nn.Module, arrays: Sequence[Array], job: TrainingJob, options: TrainingOptions
) -> float:
    """Minimise `network(*batch)`, a mean loss over the same rows of each array."""
    device = torch_device(job.runtime)
    training, held_out = (
        Table(mapped(lambda run: [array[run] for array in arrays], rows, job), device)
        for rows in training_and_held_out(len(arrays[0]))
    )
    return fit(network, training, held_out, options, job, device)


def fit(
    network: nn.Module,
    examples: Examples,
    held_out: Examples,
    options: TrainingOptions,
    job: TrainingJob,
    device: torch.device,
    losses: Sequence[Loss] = (),
    map_losses: Map = map,
    regime: Regime | None = None,
) -> float:
    """Train `network`, leave it on the CPU with its best weights, and return their held-out loss.

    By default the loss is `network(*batch)`, a mean over the batch. Several `losses` may be given
    instead. They must train different parameters and draw no random numbers, so that `map_losses`
    may run them in threads.
    """
    network.to(device)
    # Sharing gradients needs a single module to wrap. With separate losses there is no such module,
    # so each process trains by itself.
    team = Team() if losses else Team.join(device)
    count, regime = len(examples), regime or Regime()
    fitting_size = max(regime.smallest_batch, count // regime.steps_per_epoch)
    batch_size = math.ceil(min(options.batch_size, fitting_size) / team.size)
    epochs = options.epochs or _default_epochs(count)
    optimiser = (regime.optimiser or _adamw)(network, options.weight_decay)
    checkpoint = Checkpoint(
        job.checkpoints, network, optimiser, regime.averaged_epochs, regime.early_epochs
    )
    # `team.averaging` waits for all processes, so every process has read the checkpoint before the
    # first process can overwrite it.
    trained, losses = losses or [team.averaging(network)], losses or [network]
    if checkpoint.losses:
        logger.info("Resuming after epoch %d", len(checkpoint.losses))
    mixed = has_bfloat16(device) and (device.type == "cuda" or regime.bfloat16_on_cpu)
    parts, threads = 1, job.runtime.threads
    if regime.rows_per_part and device.type == "cpu" and team.size == 1:
        parts = parts_of_a_step(batch_size, regime.rows_per_part, threads)

    def evaluated(loss: Loss, batch: Sequence[Any]) -> Tensor:
        # Some losses use a layer under `no_grad` first. Older versions of torch would cache that
        # use's bfloat16 weights, which have no gradient, and the layer would never learn.
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed, cache_enabled=False):
            return loss(*batch)

    def whole_backward(step: Sequence[Tensor]) -> None:
        batch = examples.take(*step)
        list(map_losses(lambda loss: evaluated(loss, batch).backward(), trained))

    def backward_passes() -> AbstractContextManager[Callable[[Sequence[Tensor]], None]]:
        if parts == 1:
            return nullcontext(whole_backward)
        return split_backward(
            network, lambda rows: evaluated(network, examples.take(rows)), threads
        )

    def held_out_loss() -> float:
        # If the examples draw noise, this seed gives every epoch the same noise.
        torch.manual_seed(job.runtime.seed)
        return team.agreed(_mean_loss(network, losses, held_out, options.batch_size), device)

    for epoch in range(len(checkpoint.losses), epochs):
        if checkpoint.epochs_since_best >= options.patience:
            break
        started = time.perf_counter()
        # The seed depends on the epoch, so that a resumed run draws what an unbroken run would.
        torch.manual_seed(job.runtime.seed * 100_003 + epoch)
        network.train()
        if regime.before_epoch:
            regime.before_epoch(epoch)
        batches = team.share(examples.batches(math.ceil(batch_size / parts), shuffled=True))
        steps = math.ceil(len(batches) / parts)
        with (
            progress(f"Epoch {epoch + 1} of {epochs}", steps) as advance,
            backward_passes() as backward,
        ):
            for step in range(steps):
                done = (epoch * steps + step + 0.5) / (epochs * steps)
                for group in optimiser.param_groups:
                    group["lr"] = options.learning_rate * min(done / _WARM_UP_SHARE, 1 - done)
                optimiser.zero_grad()
                backward(batches[step * parts : (step + 1) * parts])
                optimiser.step()
                advance(1)
        speed = count / (time.perf_counter() - started)
        if not math.isfinite(loss := held_out_loss()):
            raise UserError("training diverged; lower the learning rate")
        checkpoint.record(loss)
        if not team.rank:
            checkpoint.save()
        logger.info("Epoch %d: held-out loss %.3f, %s examples/s", epoch + 1, loss, f"{speed:,.0f}")
    best, weights = checkpoint.best_loss, checkpoint.best_weights
    if mean := checkpoint.mean_weights():
        network.load_state_dict(mean)
        logger.info("The mean of the last epochs: held-out loss %.3f", loss := held_out_loss())
        if loss < best:
            best, weights = loss, mean
    network.cpu().eval().load_state_dict(weights)
    job.losses.extend(checkpoint.losses)
    return best


def _default_epochs(examples: int) -> int:
    scaled = round(_MOST_EPOCHS * math.sqrt(_SMALL_CORPUS / examples))
    return min(max(scaled, _LEAST_EPOCHS), _MOST_EPOCHS)


def _adamw(network: nn.Module, weight_decay: float) -> torch.optim.Optimizer:
    matrices = [parameter for parameter in network.parameters() if parameter.ndim > 1]
    biases = [parameter for parameter in network.parameters() if parameter.ndim <= 1]
    groups: list[dict[str, Any]] = [{"params": matrices}, {"params": biases, "weight_decay": 0.0}]
    return torch.optim.AdamW(groups, weight_decay=weight_decay, fused=True)


@torch.no_grad()
def _mean_loss(
    network: nn.Module, losses: Sequence[Loss], examples: Examples, batch_size: int
) -> float:
    network.eval()
    batches = examples.batches(batch_size, shuffled=False)
    total = sum(loss(*examples.take(rows)) * len(rows) for rows in batches for loss in losses)
    return float(total) / (sum(map(len, batches)) * len(losses))
