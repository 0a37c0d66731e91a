"""Rare words, looked up or copied by following attention (Luong et al. 2015).

A network of subwords writes no "unknown" token. Where it fails on a rare word, it makes one up. So
an output word that the training text lacks is replaced, if its source word is rare: by that word's
translation in the dictionary, or else by the word itself.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from decoder import Runtime
from neural_features.common.versions import reading
from neural_features.seq2seq.methods.dictionary import best_translations
from neural_features.seq2seq.methods.seams import Editor, Link
from neural_features.seq2seq.methods.word_pairs import WordPairs

_FILE = "rare-words.json"
_RARE = 3  # The most occurrences of a rare word.


class RareWords(Editor):
    needs_links = True

    def learn(self, pairs: WordPairs) -> None:
        counts = dict(zip(pairs.source.words, pairs.source.frequencies().tolist(), strict=True))
        self._common = {word for word, count in counts.items() if count > _RARE}
        self._known = set(pairs.target.compact().words)
        self._dictionary = {
            source[0]: list(target)
            for source, target in best_translations(pairs).items()
            if len(source) == 1 and source[0] not in self._common
        }

    def save(self, folder: Path) -> None:
        values = sorted(self._common), sorted(self._known), self._dictionary
        (folder / _FILE).write_text(json.dumps(values, ensure_ascii=False), encoding="utf-8")

    def load(self, folder: Path, runtime: Runtime) -> None:
        with reading(folder / _FILE) as path:
            common, known, self._dictionary = json.loads(path.read_bytes())
            self._common, self._known = set(common), set(known)

    def edited(self, source: Sequence[str], target: list[str], links: list[Link]) -> list[str]:
        words, replaced = [[word] for word in target], set()
        for i, j in links:
            if target[j] not in self._known and source[i] not in self._common:
                words[j] = [] if i in replaced else self._dictionary.get(source[i], [source[i]])
                replaced.add(i)
        return [word for replacement in words for word in replacement]
