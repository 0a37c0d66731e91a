"""The kinds of feature plugin.

A feature is a class built as `Feature(folder, options, runtime)` and named in the entry-point
group `hybrid_smt.features`. The methods that the class has decide its kind. Scores are unweighted
arrays of shape `[n, score_count]`. A feature that cannot read long sentences sets the attribute
`max_words`, and the decoder then refuses longer ones. A feature that wants the lines before each
sentence sets `context_lines`, and finds their words in `Batch.context`.
"""

from typing import NamedTuple, Protocol, runtime_checkable

from decoder.base.ragged import Array
from decoder.base.vocabulary import Text
from decoder.features.batch import Batch, Derivations
from decoder.features.trees import Joins


class Extension(NamedTuple):
    """What a stateful feature returns for n steps, and a join feature for n joins."""

    scores: Array
    handles: Array  # Integers by which the search will refer to the new states.
    keys: Array  # Integers, `[n, width]`. Hypotheses recombine only if their keys are equal.


class Leaves(NamedTuple):
    """What a join feature returns for the options of a batch."""

    scores: Array
    handles: Array  # Integers by which the search will refer to the options' states.


class Suggestions(NamedTuple):
    """Distinct translations, sorted by sentence and then from best to worst."""

    sentence: Array
    target: Text
    totals: Array


@runtime_checkable
class Suggester(Protocol):
    """A feature of any kind that can also translate by itself.

    The optional method `suggest_beside(source, sentence, listed)` serves n-best lists in place of
    `suggest`. It also gets the search's translations, each with its sentence, best first.

    The optional method `links(source, target)` returns the source and the target positions of each
    pair's word links, as two `Ragged`. With it, a network that translates alone obeys terms.
    """

    suggestions: int  # How many of its translations join each n-best list.

    def suggest(self, source: Text, count: int) -> Suggestions:
        """Return at least one and at most `count` translations of each sentence."""
        ...


@runtime_checkable
class PairFeature(Protocol):
    """Scores a phrase pair without its sentence, so the scores can be stored beside the table.

    The optional method `embed(source)` returns a unit vector for each source phrase. `smt phrases`
    uses these vectors to find similar phrases.
    """

    score_count: int

    def score_pairs(self, source: Text, target: Text) -> Array: ...


@runtime_checkable
class PhraseFeature(Protocol):
    """Scores every option once, before search."""

    score_count: int

    def score_options(self, batch: Batch) -> Array: ...


@runtime_checkable
class StatefulFeature(Protocol):
    """Scores options in the context of what precedes them, once per stack for the whole batch.

    These members are optional:

    - `estimate(options)` scores options out of context. The estimates guide the proposals and the
      future cost.
    - `keep(handles)` tells the feature which states are still needed. It may free the others.
    - `score_finished(batch, derivations)` scores whole derivations, if that is quicker than
      summing their steps.
    - `score_contenders(batch, derivations, totals, weights, places)` does the same, but may stop
      scoring a derivation that can no longer reach the best `places` of its list.
    - `proposals` lowers the search setting of that name. It suits a feature that seldom changes
      the rank of a hypothesis by much.
    - `for_chart()` returns a `JoinFeature` with as many scores, which takes this feature's place in
      a chart search. Without one, the feature rescores the chart's n-best lists.
    """

    score_count: int
    exact_keys: bool  # Whether states with equal keys score every continuation alike.

    def start(self, batch: Batch) -> Array:
        """Forget the last batch; return a handle for each sentence."""
        ...

    def extend(self, parents: Array, options: Array, is_final: Array) -> Extension:
        """Extend the states `parents` by `options`, which are rows of `batch.options`."""
        ...


@runtime_checkable
class JoinFeature(Protocol):
    """Scores the nodes of a chart search's trees, once per span width for the whole batch.

    The optional attribute `proposals` means the same as for a stateful feature.
    """

    score_count: int
    exact_keys: bool  # Whether states with equal keys score every further join alike.

    def leaves(self, batch: Batch) -> Leaves:
        """Forget the last batch; return scores and a handle for each option."""
        ...

    def join(self, joins: Joins) -> Extension:
        """Score joins whose `first` and `second` are this feature's handles."""
        ...


@runtime_checkable
class SentenceFeature(Protocol):
    """Scores finished translations on the n-best list."""

    score_count: int

    def score_derivations(self, batch: Batch, derivations: Derivations) -> Array: ...


Feature = PairFeature | PhraseFeature | StatefulFeature | JoinFeature | SentenceFeature
