"""The state of a training run after each epoch, from which a killed run resumes."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn


class Checkpoint:
    """Restores the network and the optimiser if `folder` holds an earlier run's state.

    The first `warm_up_epochs` do not compete to be the best.
    """

    def __init__(
        self,
        folder: Path,
        network: nn.Module,
        optimiser: torch.optim.Optimizer,
        averaged: int = 1,
        warm_up_epochs: int = 0,
    ) -> None:
        self._path = folder / "state.safetensors"
        self._network, self._optimiser = network, optimiser
        self.losses: list[float] = []
        self._warm_up_epochs = warm_up_epochs
        self.best_weights: dict[str, Tensor] = {}
        self._averaged, self._recent = averaged, list[dict[str, Tensor]]()
        if self._path.exists():
            self._restore(load_file(self._path))

    @property
    def epochs_since_best(self) -> int:
        losses = self.losses[self._warm_up_epochs :]
        return len(losses) - 1 - losses.index(min(losses)) if losses else 0

    @property
    def best_loss(self) -> float:
        return self.losses[-1 - self.epochs_since_best]

    def mean_weights(self) -> dict[str, Tensor]:
        """The mean weights of the last `averaged` epochs, or {} if only one epoch is kept."""
        names = self._recent[0] if len(self._recent) > 1 else {}
        return {
            name: torch.stack([weights[name] for weights in self._recent]).mean(0) for name in names
        }

    def record(self, loss: float) -> None:
        self.losses.append(loss)
        weights = {
            name: value.to("cpu", copy=True) for name, value in self._network.state_dict().items()
        }
        self._recent = [weights, *self._recent][: self._averaged]
        if not self.epochs_since_best:
            self.best_weights = weights

    def save(self) -> None:
        sections = {"weights": self._recent[0], "best": self.best_weights}
        sections |= {f"earlier{age}": weights for age, weights in enumerate(self._recent[1:])}
        by_parameter = self._optimiser.state_dict()["state"]
        sections |= {str(parameter): state for parameter, state in by_parameter.items()}
        sections["progress"] = {"losses": torch.tensor(self.losses, dtype=torch.float64)}
        tensors = {
            f"{section}/{name}": value.to("cpu", copy=True).contiguous()
            for section, section_tensors in sections.items()
            for name, value in section_tensors.items()
        }
        draft = self._path.with_suffix(".partial")
        draft.parent.mkdir(exist_ok=True)
        draft.write_bytes(save(tensors))
        draft.replace(self._path)

    def _restore(self, tensors: dict[str, Tensor]) -> None:
        sections: dict[str, dict[str, Tensor]] = {}
        for key, value in tensors.items():
            section, name = key.split("/", 1)
            sections.setdefault(section, {})[name] = value
        earlier = [f"earlier{age}" for age in range(self._averaged)]
        self._recent = [sections.pop(name) for name in ("weights", *earlier) if name in sections]
        self._network.load_state_dict(self._recent[0])
        self.best_weights = sections.pop("best")
        self.losses = sections.pop("progress")["losses"].tolist()
        state = {int(parameter): section_tensors for parameter, section_tensors in sections.items()}
        self._optimiser.load_state_dict({**self._optimiser.state_dict(), "state": state})
