"""The recursive autoencoder (Socher et al. 2011), over many phrases at once."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from decoder import Array, Ragged, Runtime
from neural_features.phrase_vectors.phrases import PADDING, distinct_rows, padded
from neural_features.training.devices import torch_device

_PHRASES_AT_ONCE = 1 << 15


class RecursiveAutoencoder(nn.Module):
    """p = unit(tanh(W [c1; c2] + b)), with the error ½ |[c1; c2] - tanh(W' p + b')|².

    The neighbours with the least error merge first. Word vectors have length 1 too, or the error
    could be lowered by shrinking them.
    """

    def __init__(self, word_vectors: Tensor) -> None:
        super().__init__()
        width = word_vectors.shape[1]
        self.words = nn.Parameter(word_vectors.clone())
        self.encoder = nn.Linear(2 * width, width)
        self.decoder = nn.Linear(width, 2 * width)
        # A parent starts near the mean of its children, so that it keeps their meaning.
        with torch.no_grad():
            self.encoder.weight.mul_(0.5).add_(0.5 * torch.eye(width).repeat(1, 2))
            self.decoder.weight.copy_(self.encoder.weight.T)
            self.encoder.bias.zero_()
            self.decoder.bias.zero_()

    def forward(self, phrases: Tensor) -> tuple[Tensor, Tensor]:
        """Return each padded phrase's vector, and the mean reconstruction error per phrase.

        The vector of an empty phrase is zero.
        """
        lengths, order = (phrases != PADDING).sum(1).sort(descending=True, stable=True)
        counts = lengths.bincount(minlength=phrases.shape[1] + 1).tolist()
        words = phrases[order]
        leaves = functional.normalize(functional.embedding(words[words != PADDING], self.words))
        by_length = leaves.split([length * count for length, count in enumerate(counts)][::-1])
        width, error = leaves.shape[1], leaves.new_zeros(())
        # A phrase joins the batch when the longer phrases have shrunk to its length, so that the
        # nodes need no padding.
        nodes = leaves.new_empty((0, phrases.shape[1], width))
        for length, joining in zip(range(phrases.shape[1], 0, -1), by_length, strict=False):
            nodes = torch.cat([nodes, joining.view(-1, length, width)])
            if length > 1:
                nodes, errors = self._merge_best(nodes)
                error = error + errors.sum()
        vectors = functional.pad(nodes[:, 0], (0, 0, 0, counts[0]))
        return vectors.index_select(0, order.argsort()), error / max(len(phrases), 1)

    def _merge(self, children: Tensor) -> tuple[Tensor, Tensor]:
        parents = functional.normalize(self.encoder(children).tanh().float(), dim=-1)
        return parents, (self.decoder(parents).tanh() - children).square().sum(-1) / 2

    def _merge_best(self, nodes: Tensor) -> tuple[Tensor, Tensor]:
        count, length, width = nodes.shape
        if length == 2:
            parents, errors = self._merge(nodes.flatten(1))
            return parents[:, None], errors
        with torch.no_grad():
            best = self._merge(torch.cat([nodes[:, :-1], nodes[:, 1:]], 2))[1].argmin(1, True)
        rows, places = (torch.arange(size, device=nodes.device) for size in (count, length - 1))
        first, flat = rows[:, None] * length, nodes.flatten(0, 1)
        children = flat.index_select(0, (first + best + places[:2]).flatten())
        parents, errors = self._merge(children.view(count, 2 * width))
        kept = torch.where(
            places == best, len(flat) + rows[:, None], first + places + (places > best)
        )
        merged = torch.cat([flat, parents]).index_select(0, kept.flatten())
        return merged.view(count, length - 1, width), errors


def encoder_on_gpu(
    weights: Mapping[str, Array], name: str, runtime: Runtime
) -> Callable[[Ragged], Array]:
    """Does what `PhraseEncoder` does on a CPU."""
    network, device = (
        RecursiveAutoencoder(torch.tensor(weights[f"{name}.words"])),
        torch_device(runtime),
    )
    network.load_state_dict(
        {key: torch.tensor(weights[f"{name}.{key}"]) for key in network.state_dict()}
    )
    network.to(device).requires_grad_(False)

    def encode(phrases: Ragged) -> Array:
        words = padded(phrases)
        first, numbers = distinct_rows(words)
        parts = torch.from_numpy(words[first]).to(device).split(_PHRASES_AT_ONCE)
        vectors: Array = torch.cat([network(part)[0] for part in parts]).cpu().numpy()[numbers]
        return vectors

    return encode
