"""A model's phrase table with the scores that need no context: phrase and stored scores."""

import numpy as np

from decoder.base.ragged import Array
from decoder.features.loading import check_weight_count
from decoder.features.stored_scores import open_scores
from decoder.model.folder import Model
from decoder.model.parts import check_parts
from decoder.model.phrase_table import PhraseTable, Rows


class ScoredTable:
    def __init__(self, model: Model) -> None:
        check_parts(model.config, model.folder)
        self.model, self.table = model, PhraseTable.open(model.table_folder)
        self.stored = {
            name: open_scores(model, name, self.table)
            for name, entry in model.config.features.items()
            if entry.scores
        }

    def scores(self, entries: Rows) -> dict[str, Array]:
        """By feature, a row of scores for each entry."""
        stored = {name: scores[entries] for name, scores in self.stored.items()}
        return {
            str(self.model.name_of("phrase_table")): self.table.phrase_scores(entries),
            **stored,
        }

    def weighted(self, entries: slice) -> Array:
        """The weighted sum of each entry's scores."""
        weights = self.model.weights
        total: Array = np.zeros(len(range(len(self.table))[entries]), np.float32)
        for name, scores in self.scores(entries).items():
            check_weight_count(self.model, name, scores.shape[1])
            for column, weight in zip(scores.T, weights[name], strict=True):
                total += weight * column
        return total
