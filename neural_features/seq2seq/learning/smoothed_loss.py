"""Cross-entropy with label smoothing (Szegedy et al. 2016), and R-Drop (Liang et al. 2021).

R-Drop runs the network twice on a batch, with different noise. If the two *views* predict p and q,
the mean loss gains consistency × (KL(p‖q) + KL(q‖p)) / 4.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from neural_features.kernels import _native
from neural_features.seq2seq.architectures.fused import as_array

# On a CPU, the scores of this many rows stay in the cache.
_ROWS_AT_ONCE = 256
_IMPOSSIBLE, _FILLER = -1e4, -1


@dataclass(frozen=True)
class SmoothedLoss:
    smoothing: float
    consistency: float

    @property
    def views(self) -> int:
        return 2 if self.consistency else 1

    def __call__(self, hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor) -> Tensor:
        """The mean loss of the output layer. `hidden` is [views, labels, width]."""
        if not hidden.is_cpu:
            return self.unfused(hidden, weight, bias, labels)
        loss: Tensor = _Fused.apply(hidden, weight, bias, labels, self)  # type: ignore[no-untyped-call]
        return loss

    def unfused(self, hidden: Tensor, weight: Tensor, bias: Tensor, labels: Tensor) -> Tensor:
        return self.of_logs(functional.linear(hidden, weight, bias).float().log_softmax(2), labels)

    def of_logs(self, logs: Tensor, labels: Tensor) -> Tensor:
        """The same loss, from log probabilities: [views, labels, classes]."""
        right = logs.gather(2, labels.expand(self.views, -1)[..., None])
        loss = -(1 - self.smoothing) * right.mean() - self.smoothing * logs.mean()
        if self.consistency:
            both_divergences = ((logs[0].exp() - logs[1].exp()) * (logs[0] - logs[1])).sum(1)
            loss = loss + self.consistency / 4 * both_divergences.mean()
        return loss


class _Fused(torch.autograd.Function):
    """Computes the gradients along with the loss, so that no row's scores need to be kept.

    `by_x` is the gradient of the summed loss with respect to x.
    """

    @staticmethod
    def forward(
        context: Any,
        hidden: Tensor,
        weight: Tensor,
        bias: Tensor,
        labels: Tensor,
        loss: SmoothedLoss,
    ) -> Tensor:
        count, classes, size = len(labels), len(bias), _ROWS_AT_ONCE // loss.views
        # All parts get the same shape, because torch compiles a product for each shape it meets.
        more_rows, more_classes = -count % size, -classes % _native.HEAD_WIDTH
        hidden = functional.pad(hidden, (0, 0, 0, more_rows))
        labels = functional.pad(labels, (0, more_rows), value=_FILLER)
        weight = functional.pad(weight.to(hidden.dtype), (0, 0, 0, more_classes))
        biases = as_array(functional.pad(bias, (0, more_classes), value=_IMPOSSIBLE))
        by_weight, by_bias = torch.zeros(weight.shape), torch.zeros(1, len(biases))
        total, by_parts = 0.0, []
        for views, part_labels in zip(hidden.split(size, 1), labels.split(size), strict=True):
            part = views.flatten(0, 1)
            scores = part @ weight.T
            total += _native.loss_and_gradient(
                as_array(scores),
                biases,
                part_labels.numpy(),
                classes,
                loss.smoothing,
                loss.consistency,
                by_bias.numpy(),
            )
            by_parts.append((scores @ weight).view(views.shape))
            by_weight += scores.T @ part
        by_hidden = torch.cat(by_parts, 1)[:, :count]
        context.save_for_backward(by_hidden, by_weight[:classes], by_bias[0, :classes])
        context.rows = count * loss.views
        return torch.tensor(total / context.rows)

    @staticmethod
    def backward(context: Any, *by_loss: Tensor) -> tuple[Tensor | None, ...]:
        scale = float(by_loss[0]) / context.rows
        return *(gradient * scale for gradient in context.saved_tensors), None, None
