from decoder.base.ragged import Array, Ragged
from decoder.base.vocabulary import Vocabulary
from decoder.model.ngrams.compact import CompactNgrams
from smt.lm.counting import Passes

class CountedContexts:
    contexts: Array
    successors: Array
    unigram_counts: Array
    longer_contexts: Array
    count_of_counts: Array
    ngram_count: int
    slot_count: int

class ArpaWriter:
    def __init__(self, layout: CompactNgrams, spellings: Vocabulary) -> None: ...
    def counts(self) -> Array: ...
    def lines(self, order: int, begin: int, end: int, /) -> bytes: ...

def windows(
    passes: Passes, text: Ragged, *, lm_ids: Array, bucket_of_word: Array
) -> tuple[Array, Array]: ...
def count_contexts(
    passes: Passes, windows: Array, *, first_word: int, last_word: int
) -> CountedContexts: ...
def interpolated_states(
    contexts: Array,
    successors: Array,
    *,
    discounts: list[list[float]],
    unigrams: Array,
    latest_states: Array,
    end: int,
) -> dict[str, Array]: ...
