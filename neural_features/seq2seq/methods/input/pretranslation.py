"""A phrase-based translation beside the source (Niehues et al. 2016).

The phrase-based system is trained with the network, and is kept in the network's folder.
"""

from pathlib import Path
from typing import ClassVar, Literal

import smt
from decoder import Decoder, Runtime, Text
from neural_features.seq2seq.methods.seams import Companion

# A batch is read twice, for suggestions and then for rescoring, so translations are remembered.
_REMEMBERED = 10_000


class StackOutput(Companion):
    needs_links = True
    algorithm: ClassVar[Literal["stack", "chart"]] = "stack"

    def of_training(self, job: "smt.TrainingJob") -> Text:
        return smt.jackknifed_translations(job, job.folder / self.algorithm, self.algorithm)

    def load(self, folder: Path, runtime: Runtime) -> None:
        self._decoder = Decoder(folder / self.algorithm, threads=runtime.threads)
        self._translations: dict[tuple[str, ...], list[str]] = {}

    def of(self, source: Text) -> Text:
        if len(self._translations) > _REMEMBERED:
            self._translations.clear()
        sentences = list(map(tuple, source.sentences()))
        new = [words for words in dict.fromkeys(sentences) if words not in self._translations]
        for words, (best,) in zip(new, self._decoder.decode(new), strict=True):
            self._translations[words] = best.words
        return Text.of(self._translations[words] for words in sentences)


class ChartOutput(StackOutput):
    algorithm = "chart"
