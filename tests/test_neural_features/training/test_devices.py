"""The CUDA branches, on a pretend device."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from support.pretend_cuda import pretend_cuda
from support.toy_corpus import toy_lines
from torch.optim.optimizer import register_optimizer_step_pre_hook

import smt
from decoder.base.plugins import load_plugin, plugin_names
from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines
from neural_features.aligners.lattice import JUMPS
from neural_features.training import examples
from neural_features.training.checkpoint import Checkpoint

FLOAT = {"precision": "float32"}
SEQ2SEQ = FLOAT | {"width": 32, "encoder_layers": 1, "decoder_layers": 1}
NETWORKS = {
    "nplm": ("nplm", {"hidden": 16}),
    "nnjm": ("nnjm", {"hidden": 16, "samples": 8, "sentence_encoder": True}),
    "nnltm": ("nnltm", {"hidden": 16}),
    "rnn_lm": ("rnn_lm", FLOAT | {"hidden": 16, "cell": "gru"}),
    "rnn_joint": ("rnn_joint", FLOAT | {"hidden": 16}),
    "mtu_rnn": ("mtu_rnn", FLOAT | {"hidden": 16}),
    # The devices put sentences into a batch in different orders, so they would draw other noise.
    "transformer": ("seq2seq", SEQ2SEQ | {"dropout": 0, "word_dropout": 0}),
    "both_directions": (
        "seq2seq",
        SEQ2SEQ | {"both_directions": True, "consistency": 1, "batch_size": 16},
    ),
    "conditional_gru": ("seq2seq", SEQ2SEQ | {"architecture": "rnn"}),
    "brae": ("brae", {"embedding": 8}),
    "topic": ("topic", {"embedding": 8}),
    "cptm": ("cptm", {}),
    "bilingual_embedding": ("bilingual_embedding", {}),
    "rae_reordering": ("rae_reordering", {"embedding": 16}),
    "maxent_reordering": ("maxent_reordering", {}),
    "recursive": ("recursive", {"hidden": 8}),
}
ALIGNERS = [("ffnn", {}), ("rnn", {}), ("rnn", {"unsupervised": True})]
LINES = ["mia kato ruĝa la zebro vidas .", ""]


@pytest.fixture(scope="module")
def corpus(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("devices")
    files = {"source": "train.eo", "target": "train.en", "links": "links"}
    for name in files.values():
        write_lines(folder / name, read_lines(toy / name)[:30])
    return {argument: folder / name for argument, name in files.items()}


class Steps:
    """What the optimisers were given at their steps."""

    def __init__(self):
        self.devices, self._had_gradient = [], {}

    def record(self, optimiser, *_):
        parameters = [each for group in optimiser.param_groups for each in group["params"]]
        self.devices.append(parameters[0].device.type)
        for each in parameters:
            self._had_gradient[each] = self._had_gradient.get(each) or each.grad is not None

    @property
    def untrained(self):
        return [tuple(each.shape) for each, had in self._had_gradient.items() if not had]


@pytest.fixture
def steps():
    seen = Steps()
    with register_optimizer_step_pre_hook(seen.record):
        yield seen


def train(network, corpus, device, epochs=1, **destination):
    kind, options = NETWORKS[network]
    options = options | {"epochs": epochs}
    smt.train(kind, **corpus, **destination, options=options, threads=1, device=device)


def test_every_kind_of_network_is_tried():
    # The tests of `pretrained` need an extra, so they try the pretend device themselves.
    ours = {kind for kind, _ in NETWORKS.values()} | {"pretrained"}
    modules = {kind: load_plugin("trainer", kind).__module__ for kind in plugin_names("trainer")}
    assert ours == {kind for kind in modules if modules[kind].startswith("neural_features")}


@pytest.mark.parametrize(
    "mistake",
    [
        lambda there, here: there + here,
        lambda there, here: torch.cat([there[1:], here]),
        lambda there, here: here[there.long()],
        lambda there, here: there.index_select(0, here.long()),
        lambda there, here: here.sum().add_(there.sum()),
        lambda there, here: (there * 2).numpy(),
        lambda there, here: torch.nn.Linear(2, 2)(there),
    ],
)
def test_the_pretend_device_refuses_what_cuda_refuses(mistake):
    with pretend_cuda():
        mistake(torch.ones(2), torch.ones(2))
        with pytest.raises((RuntimeError, TypeError), match=r"same device|to numpy"):
            mistake(torch.ones(2, device="cuda"), torch.ones(2))


@pytest.mark.slow
@pytest.mark.parametrize("name", NETWORKS)
def test_every_parameter_trains_in_bfloat16_and_both_devices_score_alike(
    corpus, model, steps, name
):
    def scores(device):
        lists = smt.Translator(model, threads=1, device=device, beam=5).nbest(LINES, 1)
        return np.array([best.features["network"] for (best,) in lists])

    with pretend_cuda():
        train(name, corpus, "auto", model=model, name="network")
        on_device = scores("cuda")
    assert set(steps.devices) == {"cuda"}
    # These two networks read only one language, so the other language's word vectors are idle.
    assert len(steps.untrained) == (name in ("nplm", "nnltm"))
    assert on_device.any()
    assert on_device == pytest.approx(scores("cpu"), abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("method", "options"), ALIGNERS)
def test_every_parameter_of_an_aligner_trains_and_both_devices_align_alike(
    tmp_path, steps, method, options
):
    pairs, options = toy_lines(20, seed=0), options | {"epochs": 1, "embedding": 8}
    with pretend_cuda():
        aligner = smt.WordAligner.train(*pairs, method=method, options=options, threads=1)
        on_device = list(aligner.align(*pairs))
        aligner.save(tmp_path / "aligner")
    assert set(steps.devices) == {"cuda"}
    # The unsupervised loss never reaches the end of a sentence, so it has no use for `endings`.
    assert steps.untrained == [(JUMPS,)] * 2 * ("unsupervised" in options)
    assert on_device == list(smt.WordAligner(tmp_path / "aligner", device="cpu").align(*pairs))


@pytest.mark.slow
def test_examples_too_large_for_the_device_go_there_in_batches(
    corpus, tmp_path, steps, monkeypatch
):
    monkeypatch.setattr(examples, "MOST_BYTES_ON_A_GPU", 0)
    with pretend_cuda():
        for name in ("nnjm", "rnn_joint"):
            train(name, corpus, "cuda", output=tmp_path / name)
    assert set(steps.devices) == {"cuda"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["nnjm", "transformer"])
@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_checkpoint_resumes_on_the_other_device(
    corpus, tmp_path, steps, monkeypatch, name, first, second
):
    """In float32 the two devices compute alike, so the weights must be those of an unbroken run."""
    monkeypatch.setattr("neural_features.kernels._native.multiplies_bfloat16", lambda: False)
    train(name, corpus, "cpu", epochs=2, output=tmp_path / "unbroken")
    per_epoch, save = len(steps.devices) // 2, Checkpoint.save
    steps.devices.clear()

    def save_and_stop(checkpoint):
        save(checkpoint)
        raise KeyboardInterrupt

    with pretend_cuda(bfloat16=False):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Checkpoint, "save", save_and_stop)
            train(name, corpus, first, epochs=2, output=tmp_path / "moved")
        train(name, corpus, second, epochs=2, output=tmp_path / "moved")
    assert steps.devices == [first] * per_epoch + [second] * per_epoch
    moved, unbroken = (
        load_file(tmp_path / run / "network.safetensors") for run in ("moved", "unbroken")
    )
    torch.testing.assert_close(moved, unbroken)
