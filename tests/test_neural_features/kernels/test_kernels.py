"""Each kernel against its reference, on every instruction set that this CPU can run."""

from itertools import pairwise

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from reference import kernels as reference
from torch.nn import functional

from decoder import Ragged
from neural_features.kernels import _native
from neural_features.seq2seq.architectures.body import Layout
from neural_features.seq2seq.architectures.fused import LayerNorm, attend
from neural_features.seq2seq.learning.smoothed_loss import SmoothedLoss

PRECISIONS = pytest.mark.parametrize("precision", ["int8", "float32"])
TYPES = pytest.mark.parametrize(
    ("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.02)]
)


@pytest.fixture(autouse=True, params=_native.instruction_sets())
def instruction_set(request):
    _native.use(request.param)
    torch.manual_seed(1)
    yield
    _native.use(_native.instruction_sets()[0])


def floats(*shape):
    return torch.randn(shape).numpy()


def clear_of_ties(count, width):
    """Rows of which no value lies near the middle between two int8 levels."""
    levels = torch.randint(-126, 127, (count, width)) + 0.8 * torch.rand(count, width) - 0.4
    levels[:, 0] = 127 * torch.randn(count).sign()
    return (levels * torch.rand(count, 1) / 100).numpy()


def assert_same_with_gradients(found, expected, inputs, tolerance):
    direction = torch.randn_like(expected)
    results = [
        [value.float(), *torch.autograd.grad((value * direction).sum(), inputs)]
        for value in (found, expected)
    ]
    for ours, theirs in zip(*results, strict=True):
        assert (ours - theirs).abs().max() <= tolerance * theirs.abs().max()


@PRECISIONS
@pytest.mark.parametrize(
    ("rows", "inputs", "outputs"), [(1, 1, 1), (5, 3, 17), (53, 70, 65), (100, 192, 130), (0, 4, 4)]
)
def test_a_linear_layer(precision, rows, inputs, outputs):
    x, weight, bias = clear_of_ties(rows, inputs), clear_of_ties(outputs, inputs), floats(outputs)
    layer = _native.Linear(weight, bias, precision)
    expected = reference.linear(x, weight, bias, precision)
    assert_allclose(layer(x), expected, atol=1e-4)
    assert_allclose(layer.rounded(x), reference.rounded(x, precision), atol=1e-6)
    wider, order = floats(rows, outputs + 9), np.arange(rows)[::-1].copy()
    summed = wider.copy()
    summed[:, 2:-7] += expected[order].clip(min=0)
    layer((x, order), rectify=True, out=wider[:, 2:-7], add=True)
    assert_allclose(wider, summed, atol=1e-4)


def test_the_extreme_levels_do_not_saturate():
    x = np.array([[1] * 64, [-1] * 64, [0] * 64], np.float32)
    assert_allclose(_native.Linear(x, None, "int8")(x), x @ x.T, rtol=1e-6)


@PRECISIONS
def test_a_row_gives_the_same_bytes_wherever_it_stands(precision):
    x, layer = floats(60, 50), _native.Linear(floats(70, 50), floats(70), precision)
    assert np.array_equal(layer(x), np.vstack([layer(row[None]) for row in x]))


@PRECISIONS
@pytest.mark.parametrize(("outputs", "count"), [(5, 1), (9, 5), (300, 0), (300, 40)])
def test_predictions(precision, outputs, count):
    layer, x = _native.Linear(floats(outputs, 32), floats(outputs), precision), 3 * floats(55, 32)
    scores, (log_z, best, classes) = layer(x), layer.predict(x, count, first_output=4)
    assert_allclose(log_z, np.logaddexp.reduce(scores.astype(float), 1), rtol=1e-6, atol=1e-5)
    assert np.array_equal(classes, 4 + np.argsort(-scores[:, 4:], stable=True)[:, :count])
    assert np.array_equal(best, np.take_along_axis(scores, classes, 1))


@pytest.mark.parametrize("width", [1, 16, 37])
def test_dot_products(width):
    left, right, shift = (40 ** floats(30, 1) * floats(30, width) for _ in range(3))
    right, rows = np.tanh(right), torch.randint(30, (30,)).numpy()
    assert_allclose(_native.dots((left, rows), right), (left[rows] * right).sum(1), 1e-4, 1e-4)
    expected = (np.tanh(left + shift[rows]) * right).sum(1)
    assert_allclose(_native.dots(left, right, (shift, rows)), expected, atol=1e-5)


@pytest.mark.parametrize("width", [1, 16, 37])
@torch.no_grad()
def test_recurrent_cells(width):
    x, state, cell = 50 ** torch.randn(20, 1) * torch.randn(20, 5), *torch.randn(2, 20, width)
    lstm, gru, found = torch.nn.LSTMCell(5, width), torch.nn.GRUCell(5, width), floats(2, 20, width)

    def gates(layer):
        yield functional.linear(x, layer.weight_ih, layer.bias_ih).numpy()
        yield functional.linear(state, layer.weight_hh, layer.bias_hh).numpy()

    _native.lstm(*gates(lstm), cell.numpy(), found[1], found[0])
    assert_allclose(found, torch.stack(lstm(x, (state, cell))), atol=1e-5)
    _native.gru(*gates(gru), state.numpy(), found[0])
    assert_allclose(found[0], gru(x, state), atol=1e-5)


def test_attention_to_scattered_rows():
    queries, memory = 5 * torch.randn(40, 96), torch.randn(30, 400)[:, 192:384]
    counts = torch.arange(1, 41)[:, None]
    seen = torch.randint(30, (40, 40)).masked_fill(torch.arange(40) >= counts, -1)
    expected = [
        reference.attention(query[None], memory[rows[rows >= 0]])[0]
        for query, rows in zip(queries, seen, strict=True)
    ]
    found = _native.attend_to_rows(queries.numpy(), memory.numpy(), seen.numpy())
    assert_allclose(found, torch.stack(expected), atol=1e-4)


@TYPES
@pytest.mark.parametrize("causal", [False, True])
def test_attention_within_sentences(dtype, tolerance, causal):
    asking, seen = (
        Layout(Ragged.of([0] * length for length in lengths), 3, torch.device("cpu"))
        for lengths in ([35, 1, 16, 7], [35, 1, 16, 7] if causal else [2, 18, 1, 9])
    )
    inputs = queries, memory = [
        torch.randn(len(layout.ids), width).to(dtype).float().requires_grad_()
        for layout, width in ((asking, 64), (seen, 128))
    ]
    spans = (pairwise(layout.sentences.offsets) for layout in (asking, seen))
    expected = [
        reference.attention(queries[slice(*of_queries)], memory[slice(*of_keys)], causal)
        for of_queries, of_keys in zip(*spans, strict=True)
    ]
    found = attend(queries.to(dtype), asking, memory.to(dtype), seen, causal)
    assert_same_with_gradients(found, torch.cat([*expected, torch.zeros(3, 64)]), inputs, tolerance)


@TYPES
def test_layer_normalisation(dtype, tolerance):
    x, layer = (3 * torch.randn(25, 96) + 2).to(dtype).float().requires_grad_(), LayerNorm(96)
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter)
    expected = functional.layer_norm(x, (96,), layer.weight, layer.bias)
    assert_same_with_gradients(layer(x.to(dtype)), expected, [x, *layer.parameters()], tolerance)


@TYPES
@pytest.mark.parametrize(("smoothing", "consistency"), [(0, 0), (0.1, 0), (0.1, 3)])
def test_the_loss(dtype, tolerance, smoothing, consistency):
    loss, labels = SmoothedLoss(smoothing, consistency), torch.randint(45, (300,))
    shapes = [(loss.views, 300, 4), (45, 4), (45,)]
    hidden, *layer = inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]
    logs = functional.linear(*inputs).log_softmax(2)
    expected = functional.cross_entropy(
        logs.flatten(0, 1), labels.repeat(loss.views), label_smoothing=smoothing
    )
    for first, second in ((logs[0], logs[-1]), (logs[-1], logs[0])):
        divergence = functional.kl_div(first, second, reduction="batchmean", log_target=True)
        expected = expected + consistency / 4 * divergence
    torch.testing.assert_close(loss.unfused(*inputs, labels), expected)
    assert_same_with_gradients(loss(hidden.to(dtype), *layer, labels), expected, inputs, tolerance)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda layer, x: layer(x[:, 1:]),
        lambda layer, x: layer(x.astype(float)),
        lambda layer, x: layer((x, np.array([32]))),
        lambda layer, x: layer((x, np.array([-1]))),
        lambda layer, x: layer(x.T),
        lambda layer, x: layer(x, out=x[1:]),
        lambda layer, x: layer.predict(x, 30, 4),
        lambda layer, x: _native.attend_to_rows(x, np.hstack([x, x]), np.full((32, 1), -1)),
        lambda layer, x: _native.attend_to_rows(x, np.hstack([x, x]), np.full((32, 1), 32)),
        lambda layer, x: _native.attend(x, np.hstack([x, x]), *[np.array([0, 33])] * 2, False),
    ],
)
def test_arrays_that_do_not_fit_are_refused(misuse):
    with pytest.raises((ValueError, TypeError, IndexError), match=r"fit|wrong type|outside|no row"):
        misuse(_native.Linear(floats(32, 32), None, "int8"), floats(32, 32))
