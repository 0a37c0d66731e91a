"""Why a line was translated as it was."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import mul
from typing import Literal

from decoder.search.decoder import Decoder
from decoder.search.nbest import Hypothesis, Phrase
from decoder.search.terms import Demand
from smt.translating import results
from smt.translating.brackets import Bracket, brackets_of
from smt.translating.memory.entries import Match
from smt.translating.source_lines import SourceLine, SourceSentence
from smt.translating.translation import Translation

_ALTERNATIVES = 5

Origin = Literal["table", "glossary", "protected", "unknown", "network", "negation", "memory"]


@dataclass(frozen=True)
class Alternative:
    words: list[str]
    score: float  # The standard features' score of the phrase alone, without its neighbours.


@dataclass(frozen=True)
class UsedPhrase:
    start: int
    stop: int
    source: list[str]
    words: list[str]
    links: list[tuple[int, int]]  # Counted within the phrase.
    origin: Origin
    score: float
    alternatives: list[Alternative]  # The best other translations of the same words.
    gaps: list[int] = field(default_factory=list)  # As in `Phrase`.


@dataclass(frozen=True)
class FeatureShare:
    name: str
    values: list[float]
    weights: list[float]
    share: float  # The shares add up to the total.


@dataclass(frozen=True)
class RunnerUp:
    text: str
    total: float
    differences: dict[str, float]  # For each feature: its share here minus its share in the best.


@dataclass(frozen=True)
class Explanation:
    text: str
    total: float
    source: list[str]
    words: list[str]
    links: list[tuple[int, int]]
    phrases: list[UsedPhrase]
    features: list[FeatureShare]
    runners_up: list[RunnerUp]
    origin: results.Origin = "machine"
    match: Match | None = None
    confidence: float | None = None
    word_confidences: list[results.WordConfidence] | None = None
    brackets: list[Bracket] = field(default_factory=list)  # The tree, after a chart search.


def explanation_of(
    line: SourceLine,
    ranked: Sequence[Translation],
    best_hypotheses: Sequence[Hypothesis],
    decoder: Decoder,
) -> Explanation:
    """`best_hypotheses` are those of the line's sentences, from which `ranked[0]` is joined."""
    best, source = ranked[0], list(ranked[0].source)
    details = (
        detail
        for part, hypothesis in zip(line.sentences, best_hypotheses, strict=True)
        for detail in _phrase_details(part, hypothesis, decoder)
    )
    phrases = [
        UsedPhrase(
            phrase.start,
            phrase.stop,
            [source[position] for position in phrase.positions],
            phrase.words,
            phrase.links,
            *detail,
            list(phrase.gaps),
        )
        for phrase, detail in zip(best.phrases, details, strict=True)
    ]
    features = _shares(best, decoder)
    runners_up = []
    for runner_up in ranked[1:]:
        differences = {
            feature.name: feature.share - in_best.share
            for feature, in_best in zip(_shares(runner_up, decoder), features, strict=True)
        }
        runners_up.append(RunnerUp(runner_up.text, runner_up.total, differences))
    # After preordering, the tree would be that of a sentence which the user never sees.
    has_tree = decoder.settings.algorithm == "chart" and not decoder.features.preordering
    return Explanation(
        best.text,
        best.total,
        source,
        best.words,
        best.links,
        phrases,
        features,
        runners_up,
        best.origin,
        best.match,
        best.confidence,
        best.word_confidences,
        brackets_of(best.phrases) if has_tree else [],
    )


def _phrase_details(
    part: SourceSentence, best: Hypothesis, decoder: Decoder
) -> Iterator[tuple[Origin, float, list[Alternative]]]:
    """For each phrase of a sentence's translation, its origin, its score and its alternatives."""
    if part.recalled:
        yield "memory", 0.0, []
        return
    options: dict[tuple[int, ...], dict[tuple[str, ...], float]] = defaultdict(dict)
    for option, score in sorted(decoder.options(part.sentence), key=lambda scored: -scored[1]):
        options[_place(option)].setdefault(tuple(option.words), score)
    unlisted = [
        phrase for phrase in best.phrases if tuple(phrase.words) not in options[_place(phrase)]
    ]
    if unlisted:
        # A network's suggestion may use phrases that are not among the usual options. Their scores
        # are found among the options that fit this translation.
        for option, score in decoder.options(part.sentence, best.words):
            if option in unlisted:
                options[_place(option)][tuple(option.words)] = score
    from_memory = _from_memory(part, best, decoder)
    for phrase in best.phrases:
        score = options[_place(phrase)].pop(tuple(phrase.words))
        alternatives = [
            Alternative(list(words), alternative_score)
            for words, alternative_score in options[_place(phrase)].items()
        ]
        origin = _origin(part, phrase, decoder)
        origin = "memory" if origin == "table" and phrase in from_memory else origin
        yield origin, score, alternatives[:_ALTERNATIVES]


def _place(phrase: Phrase) -> tuple[int, ...]:
    return tuple(phrase.positions)


def _from_memory(part: SourceSentence, best: Hypothesis, decoder: Decoder) -> list[Phrase]:
    """The phrases that the search would not have had without the memory's hints."""
    if not part.sentence.hints:
        return []
    unhinted = decoder.options(replace(part.sentence, hints=None), best.words)
    known = {(_place(option), *option.words) for option, _ in unhinted if not option.improvised}
    return [phrase for phrase in best.phrases if (_place(phrase), *phrase.words) not in known]


def _origin(part: SourceSentence, phrase: Phrase, decoder: Decoder) -> Origin:
    demands = [term.demand for term, _ in part.terms_in(phrase)]
    if demands:
        return "glossary" if min(demands) <= Demand.FORCED else "protected"
    if phrase.improvised:
        # Without a network's suggestions, only the fallback for rare negations improvises.
        return "network" if decoder.features.suggesters else "negation"
    offered = decoder.offered_terms(part.sentence)
    is_guess = (phrase.start, phrase.stop, tuple(phrase.words), Demand.OFFERED) in offered
    return "unknown" if phrase.copied or is_guess else "table"


def _shares(hypothesis: Hypothesis, decoder: Decoder) -> list[FeatureShare]:
    weights = decoder.model.weights
    shares = [
        FeatureShare(name, values, list(weights[name]), sum(map(mul, values, weights[name])))
        for name, values in hypothesis.features.items()
    ]
    if decoder.model.config.combiner != "linear":
        residual = hypothesis.total - sum(feature.share for feature in shares)
        shares.append(FeatureShare("neural combiner", [residual], [1.0], residual))
    return shares
