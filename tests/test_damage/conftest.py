import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.toy_corpus import toy_lines

import smt
from decoder.features.combiner import Combiner
from decoder.features.layout import Layout
from decoder.files.atomic import write_lines
from decoder.model.folder import Model
from neural_features.common.stored import StoredNetwork
from neural_features.common.word_ids import WordIds

NETWORKS = Path(__file__).parents[1] / "stored/format-1"
EXPERIMENT = """\
languages: {source: eo, target: en}
data:
  train: {source: eo, target: en}
tuning: {rounds: 1, nbest: 5}
output: out
"""


def write_network(stored, folder, seed):
    """A stored network with other weights and, unless the seed is 0, with a word less."""
    network, random = StoredNetwork.open(stored, {"format": 1}), np.random.default_rng(seed)
    ids = network.source_ids, network.target_ids
    weights = {
        name: (values[: len(values) - seed] if len(values) in map(len, ids) else values)
        * random.uniform(0.9, 1.1)
        for name, values in network.weights.items()
    }
    folder.mkdir()
    words = (WordIds(list(side._ids)[: len(side._ids) - seed]) for side in ids)
    StoredNetwork(weights, *words).save(folder)
    shutil.copy(stored / "submodel.yaml", folder)
    return folder


def build_model(folder, seed):
    sides = toy_lines(60, seed, raw=True)
    for lines, language, word in zip(sides, ("eo", "en"), ("ankaŭ", "also"), strict=True):
        write_lines(folder / language, lines + [f"Unu {word}."] * seed)
    (folder / "experiment.yaml").write_text(EXPERIMENT)
    smt.run(folder / "experiment.yaml", threads=1)
    model = shutil.copytree(folder / "out/model", folder / "model")
    smt.Translator(model, threads=1).learn([("Saluton", f"Hello {seed}")])
    for name in ("nnjm", "networks/bilingual_embedding", "networks/rae_reordering"):
        smt.add(model, write_network(NETWORKS / name, folder / Path(name).name, seed))
    opened, random = Model(model), np.random.default_rng(seed)
    layout = Layout(opened.weights)
    shapes = layout.size, (layout.size, 3 + seed), 3 + seed, 3 + seed, layout.size
    arrays = (0.01 * random.standard_normal(shape, np.float32) for shape in shapes)
    Combiner(*arrays).save(folder / "combiner", layout)
    opened.set_weights({}, folder / "combiner")
    opened.update(lambda config: config.changed(search=config.search.changed(beam=5, rescore=5)))
    return model


@pytest.fixture(scope="session")
def twins(tmp_path_factory):
    """Two models from different corpora. Each has every kind of part."""
    return [build_model(tmp_path_factory.mktemp("twin"), seed) for seed in (0, 1)]


@pytest.fixture
def whole(twins, tmp_path):
    """A copy of the first model, to damage."""
    return shutil.copytree(twins[0], tmp_path / "whole")


@pytest.fixture
def models(model, tmp_path):
    """By format version, a copy of a model with only a phrase table and an LM."""
    released = shutil.copytree(NETWORKS / "model", tmp_path / "released")
    config = yaml.safe_load((released / "model.yaml").read_text())
    # A part that is named by its hash would be refused before its values are read.
    (released / config["features"]["lm"]["path"]).rename(released / "lm-old")
    config["features"]["lm"]["path"] = "lm-old"
    del config["features"]["nnjm"], config["text"]
    (released / "model.yaml").write_text(yaml.safe_dump(config))
    return {1: released, 2: model}
