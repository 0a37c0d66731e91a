"""The methods that each option switches on, and a network's set of them."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, Self

from decoder import Array, Ragged, Runtime, Text, UserError
from neural_features.seq2seq.methods import seams
from neural_features.seq2seq.methods.encoding import with_companions
from neural_features.seq2seq.methods.maths import Maths, Values, softmax
from neural_features.seq2seq.methods.seams import Advice, Method, View
from neural_features.seq2seq.methods.word_pairs import WordPairs
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.stored import StoredSeq2seq
from neural_features.seq2seq.subwords import Subwords

# Classes are named, and not imported, so that a network without methods starts sooner.
# The order is part of the stored format, since it places each method's readouts. Add at the end.
_METHODS: dict[str, tuple[str, ...]] = {
    "attention.guidance.Guidance": ("guidance", "rare_words"),
    "attention.coverage.Coverage": ("coverage",),
    "attention.position.PositionBias": ("position_bias",),
    "attention.fertility.Fertility": ("fertility",),
    "attention.agreement.Agreement": ("agreement",),
    "attention.hierarchy.Hierarchy": ("system_combination",),
    "output.lexicon.Lexicon": ("lexicon",),
    "output.recommendations.Recommendations": ("recommendations",),
    "output.pointer.Pointer": ("pretranslation", "memory_match", "system_combination"),
    "output.rare_words.RareWords": ("rare_words",),
    "output.sampled_softmax.SampledSoftmax": ("sampled_softmax",),
    "input.pretranslation.StackOutput": ("pretranslation", "system_combination"),
    "input.pretranslation.ChartOutput": ("system_combination",),
    "input.memory_match.MemoryMatch": ("memory_match", "system_combination"),
    "data.phrase_pairs.PhrasePairs": ("phrase_pairs",),
    "data.swaps.Swaps": ("swaps",),
    "loss.minimum_risk.MinimumRisk": ("minimum_risk",),
    "loss.posterior.PosteriorRegularisation": ("posterior_regularisation",),
    "output.fusion.DeepFusion": ("deep_fusion",),
    "output.fusion.ShallowFusion": ("shallow_fusion",),
    "data.reconstruction.Reconstruction": ("reconstruction",),
    "parent.Parent": ("parent",),
}


def kinds_of(options: Options) -> list[type[Method]]:
    chosen = (path for path, names in _METHODS.items() if any(getattr(options, n) for n in names))
    parts = (path.rpartition(".") for path in chosen)
    return [getattr(import_module(f".{module}", __package__), name) for module, _, name in parts]


class Methods:
    """A network's methods by seam, and the equations that join them."""

    def __init__(self, options: Options, subwords: Subwords) -> None:
        self._subwords = subwords
        self._all = [kind(options, subwords) for kind in kinds_of(options)]
        self.need_links = any(method.needs_links for method in self)
        self.need_head = any(method.needs_head for method in self)
        self.give_links = any(method.teaches_links for method in self)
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
