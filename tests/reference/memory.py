"""Fuzzy matching and phrase extraction, by trying everything."""

import math
from collections import Counter
from itertools import product


def similarity(words, other):
    def replacing(first, second):
        if first == second:
            return 0
        return 0.3 if first.lower() == second.lower() or (first + second).isdigit() else 1

    distance = {(i, j): i + j for i in range(len(words) + 1) for j in range(len(other) + 1)}
    for i, j in product(range(len(words)), range(len(other))):
        distance[i + 1, j + 1] = min(
            distance[i, j + 1] + 1,
            distance[i + 1, j] + 1,
            distance[i, j] + replacing(words[i], other[j]),
        )
    return 1 - distance[len(words), len(other)] / max(len(words), len(other))


def translations(source, target, links, phrase):
    """The target phrases that agree with the links, wherever `source` has `phrase`."""
    found = set()
    for start in range(len(source)):
        inside = range(start, start + len(phrase))
        if source[inside.start : inside.stop] == phrase:
            for first, stop in product(range(len(target)), range(len(target) + 1)):
                touched = [(f in inside, first <= e < stop) for f, e in links]
                if (True, True) in touched and all(ends[0] == ends[1] for ends in touched):
                    found.add(tuple(target[first:stop]))
    return found


def lexical_weights(source, target, links, training):
    """log lex(f|e) and log lex(e|f) of a whole pair. Each word's factor is rounded to 1/16."""

    def word_class(word):
        return "0" if word.isdigit() else word.lower()

    def one_side(words, others, links, training):
        together, unlinked, totals = Counter(), Counter(), Counter()
        for first, second, ends in training:
            together.update((word_class(first[i]), word_class(second[j])) for i, j in ends)
            unlinked.update(word_class(w) for i, w in enumerate(first) if i not in dict(ends))
            totals.update(map(word_class, second))
        for position, word in enumerate(map(word_class, words)):
            partners = [word_class(others[j]) for i, j in links if i == position]
            weights = [max(together[word, other], 1) / (totals[other] + 1) for other in partners]
            weights = weights or [(unlinked[word] + 1) / (unlinked.total() + 1)]
            yield min(round(16 * math.log(sum(weights) / len(weights))), 0) / 16

    def turned(source, target, links):
        return target, source, [(j, i) for i, j in links]

    return [
        sum(one_side(source, target, links, training)),
        sum(one_side(*turned(source, target, links), [turned(*row) for row in training])),
    ]
