"""The search looks words up in its own way, so its totals are compared with plain LM scores."""

import random

import numpy as np
import pytest

import smt
from decoder import Decoder
from decoder.files.atomic import write_lines


def zipf_lines(rng, count):
    """Frequent contexts get enough words to overflow their groups, and long n-grams recur."""
    words = [f"w{number}" for number in range(150)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    stock = [rng.choices(words, weights, k=rng.randint(1, 8)) for _ in range(400)]
    return [" ".join(rng.choice(stock) + rng.choice(stock)) for _ in range(count)]


@pytest.mark.parametrize(
    ("order", "prune", "storage"),
    [(1, [0], "exact"), (3, [0], "compact"), (5, [0, 0, 2], "exact"), (8, [0], "compact")],
)
def test_totals_are_the_weighted_sums_of_the_replayed_features(tmp_path, order, prune, storage):
    rng = random.Random(order)
    sources, targets = zipf_lines(rng, 60), zipf_lines(rng, 60)
    lengths = [min(len(s.split()), len(t.split())) for s, t in zip(sources, targets, strict=True)]
    write_lines(tmp_path / "source", sources)
    write_lines(tmp_path / "target", targets)
    write_lines(tmp_path / "links", (" ".join(f"{n}-{n}" for n in range(k)) for k in lengths))
    write_lines(tmp_path / "text", targets + zipf_lines(rng, 1500))
    model = tmp_path / "model"
    smt.extract(tmp_path / "source", tmp_path / "target", tmp_path / "links", model)
    smt.train_lm(tmp_path / "text", model=model, order=order, prune=prune, storage=storage)

    decoder = Decoder(model)
    lists = decoder.decode([line.split() for line in sources[:12]], nbest=50)
    hypotheses = [hypothesis for listed in lists for hypothesis in listed]
    assert len(hypotheses) > 200
    for hypothesis in hypotheses:
        weights, features = decoder.model.weights, hypothesis.features
        replayed = sum(np.dot(weights[name], values) for name, values in features.items())
        assert hypothesis.total == pytest.approx(replayed, abs=2e-3)
