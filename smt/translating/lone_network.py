"""Opening a sub-model that can translate without a phrase table."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from decoder.base.errors import UserError
from decoder.base.limits import check_nbest, word_limit
from decoder.base.plugins import load_plugin
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Vocabulary
from decoder.features.protocols import Suggester
from decoder.files.manifest import check
from decoder.model.config import NGRAM_TYPE, SearchSettings
from decoder.search.batching import BATCH_WORDS, in_batches
from decoder.search.nbest import NBestLists
from decoder.search.searchers.lone_network import NetworkBeam
from decoder.search.terms import Sentence
from smt.submodels.description import describe
from smt.text.version_1.markup import markup_ids

_DEFAULT_BEAM, _LARGEST_BEAM = 5, 1000


class LoneNetwork:
    """Stands in for a `Decoder` when the model is a sub-model's folder."""

    def __init__(self, folder: Path, beam: int | None, runtime: Runtime) -> None:
        check(folder)
        self.folder, submodel = folder, describe(folder)
        beam = SearchSettings(beam=_DEFAULT_BEAM).changed(beam=beam).beam
        if not 1 <= beam <= _LARGEST_BEAM:
            raise UserError(f"a network's beam must be from 1 to {_LARGEST_BEAM:,}, not {beam}")
        plugin = None if submodel.type == NGRAM_TYPE else load_plugin("feature", submodel.type)
        network = plugin and plugin(folder, submodel.options or {}, runtime)
        if not isinstance(network, Suggester):
            raise self.refusal("translate")
        self.obeys_terms = hasattr(network, "links")
        is_markup = lru_cache(maxsize=1 << 16)(lambda word: bool(markup_ids(Vocabulary.of([word]))))
        self._searcher = NetworkBeam(submodel.name or submodel.type, network, beam, is_markup)
        self.max_words, self._lock = word_limit([network]), threading.Lock()

    def refusal(self, task: str) -> UserError:
        return UserError(
            f"{self.folder} is a sub-model, and cannot {task} by itself; "
            "join it to a model with 'smt add'"
        )

    def batches(
        self, sentences: Iterable[Sequence[str] | Sentence], nbest: int = 1
    ) -> Iterator[NBestLists]:
        check_nbest(nbest)
        for batch in in_batches(sentences, BATCH_WORDS, self.max_words):
            with self._lock:
                lists = self._searcher.search(batch, nbest)
            yield lists
