"""Small random Moses systems, held as dictionaries and written as files."""

import random
from dataclasses import dataclass
from itertools import product

import pytest
from reference import search
from reference.ngram import parse_arpa

import smt
from decoder.files.lines import read_lines
from decoder.model.folder import Model
from decoder.search.terms import Demand, Term

SOURCE_WORDS = ["a", "b", "c", "d"]
TARGET_WORDS = ["v", "w", "x", "y", "z"]


@dataclass
class System:
    table: dict  # {source: {target: (links, scores, reordering)}}
    score_count: int
    reordering: str | None
    lms: list
    distortion_limit: int
    weights: dict

    def write(self, folder):
        def numbers(values):
            return " ".join(map(str, values))

        phrases, orientations = [], []
        for source, entries in self.table.items():
            for target, (links, scores, reordering) in entries.items():
                pair = f"{' '.join(source)} ||| {' '.join(target)} |||"
                phrases.append(
                    f"{pair} {numbers(scores)} ||| {' '.join(f'{i}-{j}' for i, j in links)}\n"
                )
                orientations += [f"{pair} {numbers(reordering)}\n"] if reordering else []
        (folder / "phrases").write_text("".join(phrases))
        (folder / "orientations").write_text("".join(orientations))
        table = f"name=TranslationModel0 num-features={self.score_count} path=phrases table-limit=0"
        features = ["UnknownWordPenalty", "WordPenalty", "PhrasePenalty", "Distortion"]
        features += [f"PhraseDictionaryMemory {table}"]
        if self.reordering:
            features += [f"LexicalReordering type={self.reordering} path=orientations"]
        features += [f"KENLM path=lm{at}" for at in range(len(self.lms))]
        weights = [f"{name}= {numbers(values)}" for name, values in self.weights.items()]
        lines = [
            "[distortion-limit]",
            str(self.distortion_limit),
            "[feature]",
            *features,
            "[weight]",
            *weights,
        ]
        (folder / "moses.ini").write_text("\n".join(lines) + "\n")


def random_sentence(rng, length):
    return rng.choices([*SOURCE_WORDS, "unknown", "x"], [4, 4, 4, 4, 1, 1], k=length)


def random_terms(rng, length):
    terms, at = [], rng.randrange(2)
    while at < length:
        demand = rng.choice([level for level in Demand if level >= Demand.OFFERED])
        sizes = [rng.randint(1, 3) if demand < Demand.ONCE else 1 for _ in range(2)]
        words = tuple(rng.choices([*TARGET_WORDS, "new"], k=sizes[1]))
        terms.append(Term(at, min(length, at + sizes[0]), words, demand))
        at += rng.randint(0, 2) + (sizes[0] if demand else 0)
    return terms


def random_system(
    folder, seed, reordering="wbe-msd-bidirectional-fe", lm_count=1, distortion_limit=3
):
    """Writes the system's files into `folder`, and imports them as `folder / "model"`."""
    rng = random.Random(seed)
    score_count = rng.randint(1, 5)
    columns = (4 if "mslr" in str(reordering) else 3) * (2 if "bidi" in str(reordering) else 1)

    def probabilities(count):
        return tuple(round(rng.uniform(0.02, 1), 4) for _ in range(count))

    def entry(source, target):
        cells = product(range(len(source)), range(len(target)))
        orientations = probabilities(columns) if reordering and rng.random() < 0.9 else None
        return (
            tuple(c for c in cells if rng.random() < 0.6),
            probabilities(score_count),
            orientations,
        )

    table = {}
    for length, share in ((1, 0.9), (2, 0.4), (3, 0.15)):
        for source in product(SOURCE_WORDS, repeat=length):
            if rng.random() < share:
                lengths = rng.choices([0, 1, 2, 3], [1, 10, 6, 3], k=rng.randint(1, 2))
                targets = [tuple(rng.choices(TARGET_WORDS, k=n)) for n in lengths]
                table[source] = {target: entry(source, target) for target in targets}
    lms = []
    for at in range(lm_count):
        lines = [" ".join(rng.choices(TARGET_WORDS[at:], k=rng.randint(1, 6))) for _ in range(25)]
        (folder / "text").write_text("\n".join(lines))
        smt.train_lm(folder / "text", folder / f"lm{at}", order=rng.randint(2, 4))
        lms.append(parse_arpa("\n".join(read_lines(folder / f"lm{at}"))))
    widths = {
        "TranslationModel0": score_count,
        "Distortion0": 1,
        "WordPenalty0": 1,
        "PhrasePenalty0": 1,
    }
    widths |= {"LexicalReordering0": columns} if reordering else {}
    widths |= {f"KENLM{at}": 1 for at in range(lm_count)}
    weights = {
        name: [round(rng.uniform(-0.1, 0.3), 3) for _ in range(n)] for name, n in widths.items()
    }
    weights["UnknownWordPenalty0"] = [0.01]
    system = System(table, score_count, reordering, lms, distortion_limit, weights)
    system.write(folder)
    smt.import_moses(folder / "moses.ini", folder / "model")
    return system


def add_plugin(folder, name, mode=None):
    (folder / name).mkdir()
    smt.SubModel(type=name, weights=[0.3]).save(folder / name / "submodel.yaml")
    smt.add(folder / "model", folder / name, mode=mode)


def use_chart(model, **settings):
    def with_chart(config):
        return config.changed(search=config.search.changed(algorithm="chart", **settings))

    Model(model).update(with_chart)


def assert_replays(system, source, hypotheses, weights, plugins=()):
    """Scoring each derivation from scratch gives the reported features and total."""
    listed = search.options(system, source)
    for hypothesis in hypotheses:
        improvises = any(phrase.improvised for phrase in hypothesis.phrases)
        made = search.improvised_options(system, source, hypothesis.words) if improvises else []
        options = {(s.start, s.stop, s.words, s.improvised): s for s in listed + made}
        steps = [options[p.start, p.stop, tuple(p.words), p.improvised] for p in hypothesis.phrases]
        assert sorted(at for step in steps for at in range(step.start, step.stop)) == list(
            range(len(source))
        )
        assert hypothesis.words == [word for step in steps for word in step.words]
        expected = search.features(system, source, steps, plugins)
        assert hypothesis.features == {n: pytest.approx(v, abs=1e-3) for n, v in expected.items()}
        assert hypothesis.total == pytest.approx(search.total(expected, weights), abs=1e-3)
    assert len({tuple(hypothesis.words) for hypothesis in hypotheses}) == len(hypotheses) > 0


def assert_finds_the_best(system, source, hypotheses, count, weights, plugins=()):
    """The list is the top of what brute force finds."""
    expected = search.ranked_translations(system, source, weights, plugins)
    totals = [hypothesis.total for hypothesis in hypotheses]
    assert totals == pytest.approx([score for score, _ in expected[:count]], abs=1e-3)
