from decoder.vocabulary import Vocabulary
from smt.lm.arpa import Ngrams

def format_ngrams(
    vocabulary: Vocabulary, orders: list[Ngrams], begin: int, end: int, with_backoff: bool
) -> bytes: ...
