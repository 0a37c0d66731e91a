"""The translation of the closest training pair, beside the source (Bulté and Tezcan 2019)."""

import json
from collections import Counter, defaultdict
from pathlib import Path

import smt
from decoder import Runtime, Text
from neural_features.common.versions import reading
from neural_features.seq2seq.methods.seams import Companion

_FILE = "memory.json"
_LEAST_SIMILARITY = 0.4
# Only the pairs that share most of a sentence's rarer words are compared with it.
_PAIRS_OF_A_WORD, _PAIRS_FOUND, _PAIRS_COMPARED = 500, 1000, 30


class MemoryMatch(Companion):
    def of_training(self, job: "smt.TrainingJob") -> Text:
        assert job.source is not None
        self._index(job.source.sentences(), job.target.sentences())
        return Text.of(self._match(words, pair) for pair, words in enumerate(self._sources))

    def of(self, source: Text) -> Text:
        return Text.of(map(self._match, source.sentences()))

    def save(self, folder: Path) -> None:
        text = json.dumps([self._sources, self._targets], ensure_ascii=False)
        (folder / _FILE).write_text(text, encoding="utf-8")

    def load(self, folder: Path, runtime: Runtime) -> None:
        with reading(folder / _FILE) as path:
            self._index(*json.loads(path.read_bytes()))

    def _index(self, sources: list[list[str]], targets: list[list[str]]) -> None:
        self._sources, self._targets = sources, targets
        self._pairs_with = defaultdict[str, list[int]](list)
        for pair, words in enumerate(sources):
            for word in set(words):
                self._pairs_with[word].append(pair)

    def _match(self, words: list[str], left_out: int = -1) -> list[str]:
        from rapidfuzz.distance.Indel import normalized_similarity

        shared = Counter[int]()
        for pairs in sorted((self._pairs_with.get(word, []) for word in sorted({*words})), key=len):
            if len(shared) < _PAIRS_FOUND:
                shared.update(pairs[:_PAIRS_OF_A_WORD])
        del shared[left_out]
        scored = (
            (normalized_similarity(words, self._sources[pair]), pair)
            for pair, _ in shared.most_common(_PAIRS_COMPARED)
        )
        similarity, pair = max(scored, default=(0, 0))
        return self._targets[pair] if similarity >= _LEAST_SIMILARITY else []
