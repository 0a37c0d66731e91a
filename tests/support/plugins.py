"""A plugin of each kind, written against the public API, each beside its plain definition."""

import json
import zlib

import numpy as np
from reference.chart import joins_of, tree_of

from decoder import Extension, Leaves, Settings, Suggestions, Text
from smt import SubModel


def noise(*parts):
    return zlib.crc32(repr(parts).encode()) % 1000 / 250 - 2


class Plugin:
    score_count = 1

    def __init__(self, folder=None, options=None, runtime=None):
        pass


class Spans(Plugin):
    """A phrase feature."""

    def score_options(self, batch):
        source, options = batch.source.sentences(), batch.options
        rows = zip(options.sentence, options.start, options.target.sentences(), strict=True)
        return np.array([noise(source[at][start], *words) for at, start, words in rows]).reshape(
            -1, 1
        )

    @staticmethod
    def definition(source, steps):
        return [sum(noise(source[step.start], *step.words) for step in steps)]


class Pairs(Plugin):
    """A pair feature, whose scores are stored."""

    def score_pairs(self, source, target):
        rows = zip(source.sentences(), target.sentences(), strict=True)
        return np.array([noise(*words) for words in rows]).reshape(-1, 1)

    @staticmethod
    def definition(source, steps):
        known = [step for step in steps if step.scores]
        return [sum(noise(source[step.start : step.stop], list(step.words)) for step in known)]


class Bigrams(Plugin):
    """A stateful feature that shares handles, gives estimates, and enforces `keep`."""

    exact_keys = True
    remembered = scored = 1

    def start(self, batch):
        self.phrases = batch.options.target.sentences()
        self.states, self.handles, self.count = {}, {}, 0
        return np.full(len(batch.source), self.handle_of(()))

    def handle_of(self, history):
        if self.handles.get(history) not in self.states:
            self.handles[history], self.states[self.count] = self.count, history
            self.count += 1
        return self.handles[history]

    def estimate(self, options):
        return np.array([noise(*self.phrases[option]) for option in options]).reshape(-1, 1)

    def extend(self, parents, options, is_final):
        scores, handles, keys = [], [], []
        for parent, option, final in zip(parents, options, is_final, strict=True):
            history, score = self.states[parent], 0.0
            for word in self.phrases[option] + ["."] * int(final):
                score += noise(*history, word)
                history = (*history, word)[-self.scored :]
            scores.append([score])
            handles.append(self.handle_of(history))
            keys.append([zlib.crc32(repr(history[-self.remembered :]).encode())])
        return Extension(np.array(scores), np.array(handles), np.array(keys))

    def keep(self, handles):
        self.states = {handle: self.states[handle] for handle in handles.tolist()}

    @classmethod
    def definition(cls, source, steps):
        words = [word for step in steps for word in step.words] + ["."]
        return [sum(noise(*words[max(0, at - cls.scored) : at + 1]) for at in range(len(words)))]


class LongMemory(Bigrams):
    """Its key holds less than its state, as an RNN's does."""

    exact_keys = False
    scored = 50


class Brackets(Plugin):
    """A join feature that sees the spans of a join, and the words on both sides of its seam."""

    exact_keys = True
    scored = 1  # Words on each side of the seam.

    def leaves(self, batch):
        self.texts = list(map(tuple, batch.options.target.sentences()))
        self.source, self.calls = batch.source.sentences(), 0
        scores = np.array([noise(*words) for words in self.texts]).reshape(-1, 1)
        return Leaves(scores, np.arange(len(self.texts)))

    def join(self, joins):
        scores, keys, known = [], [], len(self.texts)
        self.calls += 1
        for first, second, inverted, sentence, *span in zip(
            *(column.tolist() for column in vars(joins).values()), strict=True
        ):
            first, second = self.texts[first], self.texts[second]
            scores.append([self.score(self.source[sentence], first, second, inverted, *span)])
            self.texts.append(words := first + second)
            keys.append([zlib.crc32(repr((words[:1], words[-1:])).encode())])
        return Extension(np.array(scores), np.arange(known, len(self.texts)), np.array(keys))

    @classmethod
    def score(cls, source, first, second, inverted, start, middle, stop):
        seam = tuple(first[-cls.scored :]), tuple(second[: cls.scored])
        return noise(seam, inverted, source[start], middle, stop)

    @classmethod
    def definition(cls, source, steps):
        joins = [
            cls.score(source, j.first.words, j.second.words, j.inverted, j.start, j.middle, j.stop)
            for j in joins_of(tree_of(steps))
        ]
        return [sum(joins) + sum(noise(*step.words) for step in steps)]


class DeepBrackets(Brackets):
    """Its key holds less than its state, as a recursive network's does."""

    exact_keys = False
    scored = 50


class Reversed(Plugin):
    """A sentence feature."""

    def score_derivations(self, batch, derivations):
        return np.array([[noise(*words[::-1])] for words in derivations.target(batch).sentences()])

    @staticmethod
    def definition(source, steps):
        return [noise(*[word for step in steps for word in step.words][::-1])]


class Suggesting(Plugin):
    """Suggests the lines of its option `lines` for every sentence, and favours them."""

    suggestions = 9

    def __init__(self, folder, options, runtime):
        self.lines = [line.split() for line in options["lines"]]

    def suggest(self, source, count):
        sentence = np.repeat(np.arange(len(source)), len(self.lines))
        return Suggestions(sentence, Text.of(self.lines * len(source)), np.zeros(len(sentence)))

    def score_derivations(self, batch, derivations):
        return np.array([[words in self.lines] for words in derivations.target(batch).sentences()])


class SpanOptions(Settings):
    starting_weight: float = 0.01


class SpansTrainer:
    """Notes what it was trained on."""

    Options = SpanOptions
    needs = ("target",)

    def train(self, job, options):
        (job.folder / "lines.json").write_text(json.dumps(len(job.target)))
        return SubModel(type="spans", weights=[options.starting_weight])


FEATURES = {
    "pairs": Pairs,
    "spans": Spans,
    "bigrams": Bigrams,
    "long_memory": LongMemory,
    "reversed": Reversed,
}
JOIN_FEATURES = {"brackets": Brackets, "deep_brackets": DeepBrackets}


def install(folder):
    """Make `folder` a place where these plugins are installed."""
    info = folder / "test_plugins-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: test-plugins\nVersion: 1\n")
    classes = FEATURES | JOIN_FEATURES
    features = [f"{name} = {__name__}:{feature.__name__}" for name, feature in classes.items()]
    lines = [
        "[hybrid_smt.features]",
        *features,
        f"suggesting = {__name__}:Suggesting",
        "[hybrid_smt.trainers]",
        f"spans = {__name__}:SpansTrainer",
    ]
    (info / "entry_points.txt").write_text("\n".join(lines))
