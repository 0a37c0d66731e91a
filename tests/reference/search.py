"""Every derivation of a sentence, each scored from scratch by Moses' definitions."""

import math
from dataclasses import dataclass

from reference.ngram import score_sentence


@dataclass(frozen=True)
class Step:
    start: int
    stop: int
    words: tuple
    links: tuple
    scores: tuple | None = None  # None for an unknown word, and empty for a term.
    reordering: tuple | None = None
    improvised: bool = False


def options(system, source):
    found = []
    for start in range(len(source)):
        for stop in range(start + 1, len(source) + 1):
            entries = system.table.get(tuple(source[start:stop]), {})
            found += [Step(start, stop, words, *entry) for words, entry in entries.items()]
            if stop == start + 1 and not entries:
                found.append(Step(start, stop, (source[start],), ((0, 0),)))
    return found


def improvised_options(system, source, translation):
    """Each source word as any run of up to three of these words."""
    runs = {tuple(translation[at : at + n]) for at in range(len(translation)) for n in range(4)}
    return [
        Step(
            at,
            at + 1,
            words,
            tuple((0, j) for j in range(len(words))),
            (math.exp(-6 * max(len(words), 1)),) * system.score_count,
            improvised=True,
        )
        for at in range(len(source))
        for words in runs
    ]


def derivations(system, source, candidates=None):
    candidates, limit = candidates or options(system, source), system.distortion_limit

    def extend(steps, covered):
        gaps = [at for at in range(len(source)) if at not in covered]
        if not gaps:
            yield steps
            return
        for step in candidates:
            span = set(range(step.start, step.stop))
            jump = abs(step.start - (steps[-1].stop if steps else 0))
            can_return = step.start == gaps[0] or step.stop - gaps[0] <= limit
            if not span & covered and (limit < 0 or (jump <= limit and can_return)):
                yield from extend([*steps, step], covered | span)

    return extend([], set())


def _orientation(previous, span):
    if span[0] == previous[1]:
        return 0
    if span[1] == previous[0]:
        return 1
    return 2 if span[0] < previous[0] else 3


def _reordering(model, steps):
    width = 4 if "mslr" in model else 3
    backward, forward = [0.0] * width, [0.0] * width
    blocks, covered, previous = [], set(), None
    forward_column = 0 if "forward" in model else width
    for step in steps:
        span = (step.start, step.stop)
        last = (previous.start, previous.stop) if previous else (0, 0)
        behind = ahead = _orientation(last, span)
        if "hier" in model:
            behind = _orientation(blocks[-1] if blocks else (0, 0), span)
            if span[0] > last[1] and last[1] not in covered:
                ahead = 0
            elif span[1] < last[0] and last[0] - 1 not in covered:
                ahead = 1
        behind, ahead = min(behind, width - 1), min(ahead, width - 1)
        if step.reordering and "forward" not in model:
            backward[behind] += math.log(step.reordering[behind])
        if previous and previous.reordering and "backward" not in model:
            forward[ahead] += math.log(previous.reordering[forward_column + ahead])
        covered.update(range(*span))
        while blocks and _orientation(blocks[-1], span) < 2:
            block = blocks.pop()
            span = (min(block[0], span[0]), max(block[1], span[1]))
        blocks.append(span)
        previous = step
    return backward * ("forward" not in model) + forward * ("backward" not in model)


def features(system, source, steps, plugins=()):
    """`plugins` maps names to functions of the source and the steps."""
    words = [word for step in steps for word in step.words]
    known = [step for step in steps if step.scores]
    stops = [0, *(step.stop for step in steps)]
    unknown = [
        step.scores is None or (step.improvised and (source[step.start],) not in system.table)
        for step in steps
    ]
    values = {
        "TranslationModel0": [
            sum(math.log(step.scores[at]) for step in known) for at in range(system.score_count)
        ],
        "Distortion0": [-sum(abs(step.start - stops[at]) for at, step in enumerate(steps))],
        "WordPenalty0": [-len(words)],
        "PhrasePenalty0": [len(steps)],
        "UnknownWordPenalty0": [-100 * sum(unknown)],
    }
    if system.reordering:
        values["LexicalReordering0"] = _reordering(system.reordering, steps)
    for at, lm in enumerate(system.lms):
        values[f"KENLM{at}"] = [math.log(10) * sum(score_sentence(lm, words))]
    return values | {name: score(source, steps) for name, score in dict(plugins).items()}


def total(values, weights):
    return sum(w * v for name in values for w, v in zip(weights[name], values[name], strict=True))


def ranked_translations(system, source, weights, plugins=()):
    """[(total, words)], best first, with each string at the score of its best derivation."""
    best = {}
    for steps in derivations(system, source):
        words = tuple(word for step in steps for word in step.words)
        score = total(features(system, source, steps, plugins), weights)
        best[words] = max(score, best.get(words, -math.inf))
    return sorted(((score, words) for words, score in best.items()), reverse=True)
