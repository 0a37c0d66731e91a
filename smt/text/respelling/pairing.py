"""Finding which words of two spellings of one text belong together."""

from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

# How many old and modern words a group may have, and what that adds to their edit distance.
_GROUPS = {(1, 1): 0, (1, 2): 1, (2, 1): 1, (1, 3): 2, (3, 1): 2, (1, 0): 1, (0, 1): 1}
_BAND = 4  # How far a pairing may stray from the diagonal, in words.

Group = tuple[Sequence[str], Sequence[str]]


def word_groups(old: Sequence[str], modern: Sequence[str]) -> list[Group]:
    """Cut both texts into the groups with the least edit distance. One side may be empty."""
    if min(len(old), len(modern)) <= 1:
        return [(old, modern)] if old or modern else []
    best = {(0, 0): (0, 0, 0)}  # By end: the cost, and where the last group starts.
    band = _BAND + len(modern) // len(old)
    for i in range(len(old) + 1):
        diagonal = i * len(modern) // len(old)
        for j in range(max(diagonal - band, 0), min(diagonal + band, len(modern)) + 1):
            ways = [
                (best[i - m, j - n][0] + cost + _distance(old[i - m : i], modern[j - n : j]), m, n)
                for (m, n), cost in _GROUPS.items()
                if (i - m, j - n) in best
            ]
            if ways:
                total, m, n = min(ways)
                best[i, j] = total, i - m, j - n
    groups, (i, j) = list[Group](), (len(old), len(modern))
    while i or j:
        _, start_i, start_j = best[i, j]
        groups.append((old[start_i:i], modern[start_j:j]))
        i, j = start_i, start_j
    return groups[::-1]


def _distance(old: Sequence[str], modern: Sequence[str]) -> int:
    return Levenshtein.distance("".join(old).lower(), "".join(modern).lower())


def by_old_word(old: Sequence[str], modern: Sequence[str]) -> list[str]:
    """What each old word has become. Words that are joined give their text to the first."""
    texts, first = [list[str]() for _ in old], 0
    for olds, moderns in word_groups(old, modern) if old else ():
        texts[first if olds else max(first - 1, 0)] += moderns
        first += len(olds)
    return list(map(" ".join, texts))
