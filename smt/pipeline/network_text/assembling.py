"""The step that writes all the text for the networks of an experiment."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, starmap
from pathlib import Path
from typing import NamedTuple

from decoder.base.runtime import Runtime
from decoder.files.atomic import append_lines, write_lines, writing
from decoder.files.lines import stream_lines
from decoder.files.scratch import scratch_folder
from smt.corpus.formats.endings import refuse_if_not_read
from smt.corpus.formats.pairs import read_files
from smt.corpus.preparing import SOURCE_TEXT, TARGET_TEXT, TEXT_FOLDER
from smt.pipeline.experiment import ExperimentFile
from smt.pipeline.network_text.settings import OtherLanguages
from smt.pipeline.network_text.synthetic import Sides, Synthesiser
from smt.pipeline.steps import Step, Steps
from smt.text.processing import TextProcessor, learn_text

logger = logging.getLogger(__name__)

# The files that a trainer gets as well, if it asks for them. Their names are `smt.train`'s.
FURTHER_FILES = ("weights", "monolingual_source", "monolingual_target")
_BACKWARD_TAG, _FORWARD_TAG = "⟦back-translated⟧", "⟦self-trained⟧"


class PreparedText(NamedTuple):
    folder: Path  # Of the step `prepare`.
    corpus: tuple[Path, Path, Path]  # The source, the target and the links.
    lm_text: Path  # The target, and then the monolingual lines.
    dev: Sides  # As it was written.


class _Part(NamedTuple):
    source: Iterable[str]
    target: Iterable[str]
    tag: str | None = None
    weight: float = 1.0


def add_network_text_step(
    steps: Steps, file: ExperimentFile, prepared: PreparedText, runtime: Runtime
) -> Step:
    settings, data = file.settings, file.settings.data
    keys = {"phrases", "lm", "seed", "back_translation", "self_training"}
    options = settings.model_dump(include=keys)
    options["search"] = settings.search_settings.model_dump()
    options["tuning"] = settings.tuning.without_network().model_dump()
    options["data"] = data.model_dump(mode="json", include={"encoding", "other_languages"})
    texts = [
        *prepared.corpus,
        prepared.lm_text,
        prepared.dev,
        *map(file.resolve, data.network_paths),
    ]
    inputs = [*texts, settings.preparation.model_dump(), options]
    # Programs that read results.json know the step of a run that back-translates by this name.
    name = "back-translate" if settings.back_translation else "network-text"
    return steps.run(name, inputs, lambda folder: _write(file, prepared, runtime, folder))


def _write(file: ExperimentFile, prepared: PreparedText, runtime: Runtime, folder: Path) -> int:
    """Returns the number of pairs."""
    settings = file.settings
    text = TextProcessor.open(settings.tokenizer, prepared.folder / TEXT_FOLDER)
    monolingual = _monolingual(file, prepared, text)
    for name, lines in zip(FURTHER_FILES[1:], monolingual, strict=True):
        if lines:
            write_lines(folder / name, lines)
    dev = [
        [" ".join(side.split(line)) for line in lines]
        for side, lines in zip((text.source, text.target), prepared.dev, strict=True)
    ]
    synthetic = Synthesiser(prepared.corpus, dev, monolingual, settings, runtime).pairs()
    parts = [_Part(stream_lines(prepared.corpus[0]), stream_lines(prepared.corpus[1]))]
    uses = (settings.back_translation, _BACKWARD_TAG), (settings.self_training, _FORWARD_TAG)
    for pairs, (use, tag) in zip(synthetic, uses, strict=True):
        if use:
            logger.info("Made %s synthetic pairs", f"{len(pairs.source):,}")
            parts.append(_Part(*pairs, tag if use.tag else None, use.weight))
    parts += (
        _of_other_languages(file, other, text, runtime) for other in settings.data.other_languages
    )
    return _write_parts(parts, folder)


def _monolingual(file: ExperimentFile, prepared: PreparedText, text: TextProcessor) -> Sides:
    data, longest = file.settings.data, file.settings.preparation.most_tokens
    for path in data.monolingual_source:
        refuse_if_not_read(path)
    files = (stream_lines(file.resolve(path), data.encoding) for path in data.monolingual_source)
    pairs = sum(1 for _ in stream_lines(prepared.corpus[1]))
    sides: Sequence[Iterator[list[str]]] = (
        map(text.source.split, chain.from_iterable(files)),
        map(str.split, islice(stream_lines(prepared.lm_text), pairs, None)),
    )
    return [[" ".join(words) for words in side if 0 < len(words) <= longest] for side in sides]


def _of_other_languages(
    file: ExperimentFile, other: OtherLanguages, text: TextProcessor, runtime: Runtime
) -> _Part:
    """A pair with another target language is tagged with that language (Johnson et al. 2017).

    A side in one of the model's own languages is tokenised as the model does it.
    """
    settings, language = file.settings, other.languages.target
    pairs = read_files(other.train, other.languages, settings.data.encoding, file.resolve("."))
    languages = other.languages.source, language
    own = {settings.languages.source: text.source, settings.languages.target: text.target}
    with scratch_folder(runtime.temp_dir) as scratch:
        learnt = learn_text(
            [pairs.written(0), pairs.written(1)],
            settings.tokenizer,
            scratch,
            languages=languages,
            patterns=settings.patterns or (),
            subwords=settings.subwords,
        )
    both = TextProcessor(own.get(languages[0], learnt.source), own.get(language, learnt.target))
    split = starmap(both.split_pair, zip(*pairs.sides, strict=True))
    usable = [pair for pair in split if max(map(len, pair)) <= settings.preparation.most_tokens]
    source, target = ([" ".join(pair[side]) for pair in usable] for side in (0, 1))
    tag = None if language == settings.languages.target else f"⟦to-{language}⟧"
    return _Part(source, target, tag, other.weight)


def _write_parts(parts: Sequence[_Part], folder: Path) -> int:
    count = 0
    with (
        writing(folder / SOURCE_TEXT) as sources,
        writing(folder / TARGET_TEXT) as targets,
        writing(folder / FURTHER_FILES[0]) as weights,
    ):
        for part in parts:
            for source, target in filter(all, zip(part.source, part.target, strict=True)):
                append_lines(sources, [f"{part.tag} {source}" if part.tag else source])
                append_lines(targets, [target])
                append_lines(weights, [str(part.weight)])
                count += 1
    if all(part.weight == 1 for part in parts):
        (folder / FURTHER_FILES[0]).unlink()
    return count
