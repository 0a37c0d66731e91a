import numpy as np
import pytest

from decoder.features.stored_scores import open_scores, save_scores
from decoder.model.config import FeatureEntry
from decoder.model.folder import Model
from decoder.model.phrase_table import PhraseTable


@pytest.mark.parametrize(("values", "bits"), [(1, 0), (3, 4), (16, 8), (17, 64)])
def test_scores_are_exact_and_take_the_bits_that_their_variety_needs(model, tmp_path, values, bits):
    opened = Model(model)
    table = PhraseTable.open(opened.table_folder)
    scores = np.random.default_rng(0).integers(values, size=(len(table), 2)).astype(np.float32) / 7
    save_scores(tmp_path / "scores", np.split(scores, [0, 10, 11]), table)
    (tmp_path / "feature").mkdir()
    entry = FeatureEntry(type="pairs", weights=[1, 1])
    opened.add_feature("pairs", entry, tmp_path / "feature", tmp_path / "scores")
    stored = open_scores(opened, "pairs", table)
    assert np.array_equal(stored[:], scores)
    by_entry = stored.rows if stored.codes is None else stored.codes.bytes
    assert round(8 * by_entry.nbytes / len(table)) == bits
