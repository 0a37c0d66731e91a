"""Training the parser on word links. `decoder/preordering/native/learner.h` states the loss."""

from collections import Counter

import numpy as np

from decoder.base.ragged import Array
from decoder.base.vocabulary import Text
from decoder.preordering import _native
from decoder.preordering.parser import UNKNOWN, Parser, ending_of
from smt.corpus.parallel_text import AlignedCorpus
from smt.display.progress_bars import progress
from smt.preordering.target_order import target_ranks

# These were chosen on pairs that were held out of the training set of tanaka.
_BATCH_WORDS, _RATE, _WARM_UP_STEPS, _DECAY = 360, 5e-3, 50, 0.1
_WORD_DROPOUT = 0.03
_ANNEALED_SHARE = 0.3  # The share of the steps over which the loss's trust rises to 1.
_LEAST_COUNT, _MOST_WORDS, _MOST_ENDINGS = 3, 8000, 2000
_TIE_BREAKER = np.float32(1e-3)


def learn_parser(corpus: AlignedCorpus, epochs: int, seed: int) -> Parser:
    """The corpus must fit in memory. Training runs on one thread."""
    random = np.random.default_rng(seed)
    parser = Parser.untrained(_spellings(corpus.source), random)
    tokens, ranks = parser.tokens(corpus.source), target_ranks(corpus)
    # Words that are linked to the same target word should keep their order.
    ranks = ranks.with_values(ranks.values + _TIE_BREAKER * ranks.positions.astype(np.float32))
    learner = _native.Learner(parser.weights)
    batch_count = min(len(tokens.values) // _BATCH_WORDS + 1, len(tokens))
    steps = epochs * batch_count
    with progress("Learning the word order", steps) as advance:
        for epoch in range(epochs):
            batches = np.array_split(random.permutation(len(tokens)), batch_count)
            for step, rows in enumerate(batches, epoch * batch_count):
                batch = tokens.take(rows)
                batch.values[random.random(len(batch.values)) < _WORD_DROPOUT, 0] = UNKNOWN
                trust = min((step + 1) / (_ANNEALED_SHARE * steps), 1)
                learner.add_gradient(batch, ranks.take(rows).values, trust=trust)
                share = min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
                learner.step(rate=_RATE * share, decay=_DECAY)
                advance(1)
    return parser


def _spellings(text: Text) -> list[str]:
    """The frequent words, and the endings that several words share."""
    counts: Array = text.frequencies()
    words = Counter({word: n for word, n in zip(text.words, counts.tolist(), strict=True) if n})
    frequent = words.most_common(_MOST_WORDS)
    frequent += Counter(map(ending_of, words)).most_common(_MOST_ENDINGS)
    return sorted(spelling for spelling, count in frequent if count >= _LEAST_COUNT)
