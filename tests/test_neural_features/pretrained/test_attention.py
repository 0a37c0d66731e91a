import pytest
import torch
from reference import pretrained as reference

from neural_features.pretrained.translating import _native


def attend(queries, keys, values, rows, bias):
    bits = (part.view(torch.uint16).numpy() for part in (keys, values))
    return torch.from_numpy(_native.attend(queries.numpy(), *bits, rows.numpy(), bias.numpy()))


@pytest.mark.parametrize(("heads", "queries", "width"), [(1, 1, 16), (3, 3, 64), (2, 6, 32)])
def test_the_kernel_equals_its_twin(heads, queries, width):
    torch.manual_seed(width)
    keys, values = torch.randn(2, 30, heads, width).bfloat16()
    bias = torch.randn(5, queries, 7)
    bias[::2, :, 4:] = -torch.inf
    arguments = torch.randn(5, queries, width), keys, values, torch.randint(30, (5, 7)), bias
    torch.testing.assert_close(attend(*arguments), reference.attend(*arguments))


def test_rows_and_shapes_that_do_not_fit_are_refused():
    slots, queries, bias = (
        torch.ones(3, 1, 16).bfloat16(),
        torch.ones(1, 1, 16),
        torch.ones(1, 1, 1),
    )
    with pytest.raises(IndexError, match="outside"):
        attend(queries, slots, slots, torch.tensor([[3]]), bias)
    with pytest.raises(ValueError, match="shapes"):
        attend(queries, slots, slots[:2], torch.tensor([[0]]), bias)
