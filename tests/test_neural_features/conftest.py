from functools import partial

import pytest

from decoder.files.atomic import write_lines
from decoder.files.lines import read_lines

pytest.register_assert_rewrite("test_neural_features.harness")


@pytest.fixture(scope="session")
def short_toy(toy, tmp_path_factory):
    """The first lines of the toy corpus, for tests of how training runs and not what it learns."""
    folder = tmp_path_factory.mktemp("short_toy")
    for name in ("train.eo", "train.en", "links"):
        write_lines(folder / name, read_lines(toy / name)[:100])
    return folder


@pytest.fixture(scope="session")
def tiny_network(tmp_path_factory):
    """Gives the folder of a random Hugging Face network of a family."""
    pytest.importorskip("transformers", reason="the extra [pretrained] is not installed")
    from support.tiny_networks import write_network

    return partial(write_network, parent=tmp_path_factory.mktemp("networks"))
