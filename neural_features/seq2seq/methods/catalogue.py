"""The methods that each option switches on, and a network's set of them."""

from collections.abc import Iterator
from typing import Any, Self

from decoder import Array, Ragged, Runtime, Text, UserError
from neural_features.seq2seq.methods import seams
from neural_features.seq2seq.methods.attention.agreement import Agreement
from neural_features.seq2seq.methods.attention.coverage import Coverage
from neural_features.seq2seq.methods.attention.fertility import Fertility
from neural_features.seq2seq.methods.attention.guidance import Guidance
from neural_features.seq2seq.methods.attention.hierarchy import Hierarchy
from neural_features.seq2seq.methods.attention.position import PositionBias
from neural_features.seq2seq.methods.data.phrase_pairs import PhrasePairs
from neural_features.seq2seq.methods.data.reconstruction import Reconstruction
from neural_features.seq2seq.methods.data.swaps import Swaps
from neural_features.seq2seq.methods.encoding import with_companions
from neural_features.seq2seq.methods.input.memory_match import MemoryMatch
from neural_features.seq2seq.methods.input.pretranslation import ChartOutput, StackOutput
from neural_features.seq2seq.methods.loss.minimum_risk import MinimumRisk
from neural_features.seq2seq.methods.loss.posterior import PosteriorRegularisation
from neural_features.seq2seq.methods.maths import Maths, Values, softmax
from neural_features.seq2seq.methods.output.fusion import DeepFusion, ShallowFusion
from neural_features.seq2seq.methods.output.lexicon import Lexicon
from neural_features.seq2seq.methods.output.pointer import Pointer
from neural_features.seq2seq.methods.output.rare_words import RareWords
from neural_features.seq2seq.methods.output.recommendations import Recommendations
from neural_features.seq2seq.methods.output.sampled_softmax import SampledSoftmax
from neural_features.seq2seq.methods.parent import Parent
from neural_features.seq2seq.methods.seams import Advice, Method, View
from neural_features.seq2seq.methods.word_pairs import WordPairs
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.stored import StoredSeq2seq
from neural_features.seq2seq.subwords import Subwords

# The order is part of the stored format, since it places each method's readouts. Add at the end.
_METHODS: dict[type[Method], tuple[str, ...]] = {
    Guidance: ("guidance", "rare_words"),
    Coverage: ("coverage",),
    PositionBias: ("position_bias",),
    Fertility: ("fertility",),
    Agreement: ("agreement",),
    Hierarchy: ("system_combination",),
    Lexicon: ("lexicon",),
    Recommendations: ("recommendations",),
    Pointer: ("pretranslation", "memory_match", "system_combination"),
    RareWords: ("rare_words",),
    SampledSoftmax: ("sampled_softmax",),
    StackOutput: ("pretranslation", "system_combination"),
    ChartOutput: ("system_combination",),
    MemoryMatch: ("memory_match", "system_combination"),
    PhrasePairs: ("phrase_pairs",),
    Swaps: ("swaps",),
    MinimumRisk: ("minimum_risk",),
    PosteriorRegularisation: ("posterior_regularisation",),
    DeepFusion: ("deep_fusion",),
    ShallowFusion: ("shallow_fusion",),
    Reconstruction: ("reconstruction",),
    Parent: ("parent",),
}


def kinds_of(options: Options) -> list[type[Method]]:
    return [kind for kind, names in _METHODS.items() if any(getattr(options, n) for n in names)]


class Methods:
    """A network's methods by seam, and the equations that join them."""

    def __init__(self, options: Options, subwords: Subwords) -> None:
        self._subwords = subwords
        self._all = [kind(options, subwords) for kind in kinds_of(options)]
        self.need_links = any(method.needs_links for method in self)
        self.need_head = any(method.needs_head for method in self)
        self.give_links = any(isinstance(method, Guidance) for method in self)
        self.state_readouts = self.source_readouts = 0
        self.state_columns, self.source_columns = dict[Method, slice](), dict[Method, slice]()
        for method in self:
            state, source = self.state_readouts, self.source_readouts
            self.state_readouts += method.state_readouts
            self.source_readouts += method.source_readouts
            self.state_columns[method] = slice(state, self.state_readouts)
            self.source_columns[method] = slice(source, self.source_readouts)
        self.advisers = self.of(seams.Adviser)
        if self.advisers and self.of(seams.OutputSampler):
            raise UserError(
                "sampled_softmax cannot join a method that needs the whole output, such as "
                "lexicon, recommendations or pretranslation; leave one of them out"
            )

    @classmethod
    def of_stored(cls, network: StoredSeq2seq, runtime: Runtime) -> Self:
        methods = cls(network.options, network.subwords)
        for method in methods:
            method.load(network.folder, runtime)
        return methods

    def __iter__(self) -> Iterator[Method]:
        return iter(self._all)

    def of(self, seam: Any) -> list[Any]:
        """The methods on one of the `seams`."""
        return [method for method in self if isinstance(method, seam)]

    def learn(self, pairs: WordPairs, rows: Array) -> None:
        if self._all:
            pairs = pairs.take(rows)
        for method in self:
            method.learn(pairs)

    def encode_source(self, source: Text) -> Ragged:
        companions = [method.of(source) for method in self.of(seams.Companion)]
        return with_companions(self._subwords, source, companions)

    def shares(self, energies: Values, view: View) -> Values:
        """The head's attention."""
        for method in self.of(seams.AttentionBias):
            state = view.state[:, self.state_columns[method]]
            source = view.source[:, :, self.source_columns[method]]
            energies = energies + method.bias(energies, view._replace(state=state, source=source))
        return softmax(view.maths, energies)

    def advice(
        self, given: Ragged, reverse: bool, reference: Ragged | None = None
    ) -> list[Advice | None]:
        return [method.advice(given, reverse, reference) for method in self.advisers]

    def log_probabilities(
        self,
        maths: Maths,
        scores: Values,
        advice: list[Advice | None],
        rows: tuple[Array, Array],
        shares: Values,
        state: Values,
    ) -> Values:
        """The output distribution. `rows` gives each row's sentence and its history."""
        for method, given in zip(self.advisers, advice, strict=True):
            if given is not None:
                evidence = given.evidence(maths, shares, *rows, scores.shape[1])
                readouts = state[:, self.state_columns[method]]
                scores = method.advised(maths, scores, evidence, readouts)
        return maths.log_softmax(scores)
