"""The features that native code scores, and their places in a model's feature vector."""

import numpy as np

from decoder.base.ragged import Array
from decoder.features.layout import Layout
from decoder.features.loading import check_weight_count
from decoder.features.stored_scores import open_scores
from decoder.model.config import MEMORY_SCORES, MEMORY_TYPE, NGRAM_TYPE, STANDARD_TYPES
from decoder.model.folder import Model
from decoder.model.ngram import NgramModel
from decoder.model.phrase_table import PhraseTable


class StandardFeatures:
    """A model's phrase table, n-gram LMs, stored scores, penalties and memory scores."""

    def __init__(self, model: Model, layout: Layout) -> None:
        self.table = PhraseTable.open(model.table_folder)
        lm_names = [
            name for name, entry in model.config.features.items() if entry.type == NGRAM_TYPE
        ]
        self.lms = tuple(NgramModel.open(model.folder_of(name)) for name in lm_names)
        self.stored = {
            name: open_scores(model, name, self.table)
            for name, entry in model.config.features.items()
            if entry.is_stored
        }
        names = [*map(model.name_of, STANDARD_TYPES), *lm_names]
        widths = [self.table.score_count, self.table.reordering_count]
        widths += [1] * (len(names) - len(widths))
        names += self.stored
        widths += (scores.width for scores in self.stored.values())
        self.takes_hints = model.name_of(MEMORY_TYPE) is not None
        if self.takes_hints:
            names.append(model.name_of(MEMORY_TYPE))
            widths.append(MEMORY_SCORES)
        # Native code computes every standard score, in a fixed order. This list gives each score's
        # column in the model's vector, or -1 if the model does not use the score.
        columns: list[int] = []
        for name, width in zip(names, widths, strict=True):
            if name is not None:
                check_weight_count(model, name, width)
            columns += range(layout.size)[layout.columns[name]] if name else [-1] * width
        self._columns = np.array(columns)
        self._used = self._columns >= 0
        self.columns = self._columns[self._used]

    def native_weights(self, weights: Array) -> list[float]:
        """The weight of each native score, taken from a vector in the model's layout."""
        native_weights: list[float] = np.where(self._used, weights[self._columns], 0).tolist()
        return native_weights

    def fill(self, features: Array, native_values: Array) -> None:
        """Copy native scores into rows of feature vectors in the model's layout."""
        values = native_values.reshape(len(features), len(self._columns))
        features[:, self.columns] = values[:, self._used]
