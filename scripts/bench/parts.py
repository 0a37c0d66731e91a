"""The parts of `make bench`: the values that each flag takes, and the tables that it records.

To add a benchmark, add a part here, and a line for its group of tables to `page/template.md`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from scripts.bench.memory import tables as memory_tables
from scripts.bench.neural import (
    busy_machine,
    chart,
    combiner,
    features,
    held_out,
    hybrid,
    lookups,
    presets,
    pruning,
    search_speed,
    teaching,
    topics,
)
from scripts.bench.other_text import tables as other_text_tables
from scripts.bench.phrase_based import (
    alignment,
    completion,
    decoding,
    documents,
    lm_estimation,
    preordering,
    raw_text,
    reordering,
    scale,
    serving,
    training,
    tuning,
)
from scripts.bench.pretrained import tables as pretrained_tables
from scripts.bench.settings import Settings
from scripts.bench.small_data import tables as small_tables
from scripts.bench.table import Table
from scripts.bench.text import normaliser
from scripts.bench.text import tables as text_tables
from scripts.bench.tuned_systems import NETWORKS, TunedSystems
from scripts.corpora import LANGUAGES, Corpus

_CORPUS_TITLES = {
    "multi30k": "Multi30k",
    "europarl": "Europarl",
    "tanaka": "Tanaka",
    "histnorm": "Historical German and Slovene",
    "tatoeba-zh": "Tatoeba, Chinese",
    hybrid.SMALL_CORPUS: "Multi30k, first 2,000 pairs",
}


@dataclass(frozen=True)
class Result:
    key: str  # The table's key in the results file.
    title: str
    values: Sequence[str]  # The values of the part's flag that reproduce the table.
    table: Table


_Run = Callable[[Settings, Sequence[str]], Iterator[Result]]


@dataclass(frozen=True)
class Part:
    choices: Sequence[str]
    run: _Run
    # The fields of `Settings` that the part's figures depend on.
    options: Sequence[str] = ("threads", "device")


def _for_each_corpus(group: str, measure: Callable[[Settings, str], Table]) -> _Run:
    """Each corpus gets a separate table, so a run on one corpus keeps the other corpora's."""

    def run(settings: Settings, corpora: Sequence[str]) -> Iterator[Result]:
        for name in corpora:
            yield Result(f"{group}/{name}", _CORPUS_TITLES[name], [name], measure(settings, name))

    return run


def _on_tuned_systems(group: str, measure: Callable[[TunedSystems], Table]) -> _Run:
    return _for_each_corpus(group, lambda settings, name: measure(_tuned_systems(settings, name)))


def _tuned_systems(settings: Settings, name: str) -> TunedSystems:
    work = settings.work / f"features-{name}"
    is_small = name == hybrid.SMALL_CORPUS
    corpus = hybrid.small_corpus(work / "text") if is_small else Corpus.shared(name)
    return TunedSystems(corpus, work, settings.threads, settings.device)


def _scale(settings: Settings, sizes: Sequence[str]) -> Iterator[Result]:
    for size in sizes:
        title = f"Europarl, {scale.SIZES[size][0]}"
        yield Result(f"scale/{size}", title, [size], scale.table(settings, size))


def _alignment(settings: Settings, methods: Sequence[str]) -> Iterator[Result]:
    for name, title, lines in (
        ("hansards-2000", "Hansards, first 2,000 pairs", 2000),
        ("hansards", "Hansards", None),
    ):
        table = alignment.error_rate_table(settings, methods, lines)
        yield Result(f"alignment/{name}", title, methods, table)
    table = alignment.bleu_table(settings, methods)
    yield Result("alignment-bleu/multi30k", "Multi30k", methods, table)


def _raw_text(settings: Settings, tokenizers: Sequence[str]) -> Iterator[Result]:
    for languages, title in raw_text.DIRECTIONS.items():
        table = raw_text.table(settings, languages, tokenizers)
        yield Result(f"raw/{'-'.join(languages)}", title, tokenizers, table)


def _features(settings: Settings, names: Sequence[str]) -> Iterator[Result]:
    corpus, systems = settings.corpus, _tuned_systems(settings, settings.corpus)
    if networks := [name for name in names if name in NETWORKS]:
        table = features.network_table(systems, networks)
        yield Result(f"features/{corpus}", _CORPUS_TITLES[corpus], networks, table)
    if mixes := [name for name in names if name in features.MIXES]:
        table = features.mix_table(systems, mixes)
        yield Result(f"mixes/{corpus}", _CORPUS_TITLES[corpus], mixes, table)


def _phrases(settings: Settings, corpora: Sequence[str]) -> Iterator[Result]:
    for name in corpora:
        retrieval, orientations = held_out.tables(_tuned_systems(settings, name))
        yield Result(f"phrases/{name}", _CORPUS_TITLES[name], [name], retrieval)
        yield Result(f"orientations/{name}", _CORPUS_TITLES[name], [name], orientations)


def _preordered_hybrid(settings: Settings, name: str) -> Table:
    network = _tuned_systems(settings, name).network("seq2seq")
    return preordering.hybrid_table(settings, name, network.folder / "network")


def _topics(settings: Settings, names: Sequence[str]) -> Iterator[Result]:
    yield Result("topics/regulations", "Regulations, en-fr", names, topics.table(settings))


def _busy_machine(settings: Settings, networks: Sequence[str]) -> Iterator[Result]:
    yield Result("busy/multi30k", "Multi30k, first 2,500 pairs", networks, busy_machine.table())


def _documents(settings: Settings, names: Sequence[str]) -> Iterator[Result]:
    for name in names:
        title, measure = documents.TABLES[name]
        yield Result(f"documents/{name}", title, [name], measure(settings))


def _by_name(tables: Mapping[str, tuple[str, str, Callable[[Settings], Table]]]) -> _Run:
    """`tables` gives each name a group, a title and the function that measures it."""

    def run(settings: Settings, names: Sequence[str]) -> Iterator[Result]:
        for name in names:
            group, title, measure = tables[name]
            yield Result(f"{group}/{name}", title, [name], measure(settings))

    return run


def _completion(settings: Settings, corpora: Sequence[str]) -> Iterator[Result]:
    table = completion.table(settings)
    yield Result("completion/regulations", "Regulations, en-fr", corpora, table)


def _serving(settings: Settings, names: Sequence[str]) -> Iterator[Result]:
    table = serving.table(_tuned_systems(settings, "multi30k"), names)
    yield Result("serving/multi30k", "Multi30k", names, table)


_ALL_CORPORA, _SMALLER_CORPORA = list(LANGUAGES), ["multi30k", "tanaka"]

PARTS = {
    "decoding": Part(
        ["multi30k", "europarl"], _for_each_corpus("decoding", decoding.table), ["moses"]
    ),
    "training": Part(
        _ALL_CORPORA,
        _for_each_corpus("training", training.table),
        ["moses", "fast_align", "threads"],
    ),
    "lm": Part(["europarl"], _for_each_corpus("lm", lm_estimation.table), ["moses", "threads"]),
    "scale": Part(list(scale.SIZES), _scale, ["release", "threads"]),
    "reordering": Part(_ALL_CORPORA, _for_each_corpus("reordering", reordering.table), []),
    "preordering": Part(
        list(preordering.CORPORA), _for_each_corpus("preordering", preordering.table), []
    ),
    "preordered": Part(["tanaka"], _for_each_corpus("preordered-hybrid", _preordered_hybrid)),
    "alignment": Part(list(alignment.METHODS), _alignment, ["fast_align", "eflomal", "threads"]),
    "lookups": Part(
        ["multi30k", "europarl"],
        _for_each_corpus("lookups", lambda _, name: lookups.table(Corpus.shared(name))),
        [],
    ),
    "busy": Part(["nnjm"], _busy_machine, []),
    "raw": Part(raw_text.TOKENIZERS, _raw_text, ["threads"]),
    "text": Part(list(text_tables.TABLES), _by_name(text_tables.TABLES), ["release", "threads"]),
    "small": Part(list(small_tables.TABLES), _by_name(small_tables.TABLES), ["release"]),
    "memory": Part(list(memory_tables.TABLES), _by_name(memory_tables.TABLES), ["threads"]),
    "normaliser": Part(["histnorm"], _for_each_corpus("normaliser", normaliser.table), ["threads"]),
    "sources": Part(list(other_text_tables.TABLES), _by_name(other_text_tables.TABLES)),
    "pretrained": Part(list(pretrained_tables.TABLES), _by_name(pretrained_tables.TABLES)),
    "features": Part([*NETWORKS, *features.MIXES], _features, ["corpus", "threads", "device"]),
    "phrases": Part(_SMALLER_CORPORA, _phrases),
    "units": Part(_SMALLER_CORPORA, _on_tuned_systems("units", chart.unit_table)),
    "topics": Part(["regulations"], _topics, ["threads"]),
    "chart": Part(["tanaka"], _on_tuned_systems("chart", chart.table)),
    "lengths": Part(["tanaka"], _on_tuned_systems("lengths", chart.length_table), []),
    "speed": Part(_SMALLER_CORPORA, _on_tuned_systems("speed", search_speed.table)),
    "pruning": Part(["europarl"], _on_tuned_systems("pruning", pruning.table)),
    "hybrid": Part(hybrid.CORPORA, _on_tuned_systems("hybrid", hybrid.comparison_table)),
    "presets": Part(["multi30k"], _on_tuned_systems("presets", presets.table)),
    "costs": Part(["multi30k"], _on_tuned_systems("costs", presets.cost_table)),
    "teaching": Part(list(teaching.TABLES), _by_name(teaching.TABLES), ["release", "threads"]),
    "tuning": Part(_SMALLER_CORPORA, _on_tuned_systems("tuning", tuning.table)),
    "combiner": Part(_ALL_CORPORA, _on_tuned_systems("combiner", combiner.comparison_table)),
    "variants": Part(_SMALLER_CORPORA, _on_tuned_systems("variants", combiner.variant_table)),
    "documents": Part(list(documents.TABLES), _documents, ["threads"]),
    "serving": Part(["baseline", "nnjm"], _serving),
    "completion": Part(["regulations"], _completion, []),
}
