"""`smt pivot`: a source-target model from a source-pivot and a pivot-target model."""

import filecmp
import logging
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from decoder.base.errors import UserError
from decoder.base.runtime import Device, Runtime, thread_count
from decoder.files.lines import StrPath
from decoder.files.locks import unchanged
from decoder.files.scratch import scratch_folder
from decoder.model.config import (
    CONFIG_FILE,
    NGRAM_TYPE,
    PREORDERING_TYPE,
    STANDARD_TYPES,
    FeatureEntry,
    Languages,
    ModelConfig,
)
from decoder.model.folder import Model, writing_model
from decoder.model.parts import check_parts
from decoder.model.phrase_table import PhraseTable
from decoder.model.tables.part import SCORE_COUNT
from decoder.search.decoder import Decoder
from smt.corpus.formats.pairs import Pairs, read_corpora
from smt.corpus.parallel_text import as_paths
from smt.corpus.preparing import TEXT_FOLDER
from smt.extraction.extracting import TABLE_FOLDER, save_starting_weights
from smt.phrase_tables.mixing.triangulating import triangulate
from smt.pipeline.pivoting.direct_pairs import add_direct_pairs
from smt.pipeline.pivoting.teaching import teach_network
from smt.text.processing import TextProcessor
from smt.text.scripts import primary_language

logger = logging.getLogger(__name__)

Files = StrPath | Sequence[StrPath]
_LM_TYPES = (NGRAM_TYPE, "kenlm")
_PHRASE_BEAM = 5  # For translating single pivot phrases.


def pivot(
    first: StrPath,
    second: StrPath,
    output: StrPath,
    *,
    direct: Files | None = None,
    teach: Files | None = None,
    network_options: Mapping[str, Any] | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: Device = "auto",
    seed: int = 1,
) -> None:
    """`direct` is a corpus of source-target pairs, whose phrases join the table.

    `teach` is a corpus of source-pivot pairs. The second model translates their pivot side, and a
    `seq2seq` network with `network_options` learns from the result and joins the model.
    """
    models = Model(first), Model(second)
    _check_models(*models, Path(output))
    languages = [model.config.languages for model in models]
    outer = None
    if languages[0] and languages[1]:
        outer = Languages(source=languages[0].source, target=languages[1].target)
    direct_pairs = read_corpora(direct, outer, encoding) if direct else None
    lessons = read_corpora(teach, languages[0], encoding) if teach else None
    inputs = [
        first,
        second,
        *(path for files in (direct, teach) if files for path in as_paths(files)),
    ]
    with writing_model(output, inputs) as draft, scratch_folder(draft.parent) as scratch:
        runtime = Runtime(thread_count(threads), device, seed, temp_dir=scratch)
        with unchanged(first), unchanged(second):
            model = _joined(Model(first), Model(second), outer, direct_pairs, runtime, draft)
        logger.info("Joined %s phrase pairs", f"{len(PhraseTable.open(model.table_folder)):,}")
        if lessons:
            teach_network(model, Path(second), lessons, direct_pairs, network_options, runtime)


def _check_models(first: Model, second: Model, output: Path) -> None:
    for model in (first, second):
        if output.resolve() == model.folder.resolve():
            raise UserError(f"{output} is one of the two models; choose another output folder")
        if model.name_of(PREORDERING_TYPE):
            raise UserError(
                f"{model.folder} preorders its source, so its phrases are in another order; "
                "build it again without 'preordering'"
            )
        if len(model.weights[str(model.name_of("phrase_table"))]) < SCORE_COUNT:
            raise UserError(
                f"the phrase table of {model.folder} lacks the {SCORE_COUNT} standard scores; "
                "run the two models one after the other instead"
            )
    names = f"{first.folder} and {second.folder}"
    writes, reads = first.config.languages, second.config.languages
    if writes and reads and primary_language(writes.target) != primary_language(reads.source):
        raise UserError(
            f"{first.folder} translates into {writes.target}, and {second.folder} from "
            f"{reads.source}; give the source-pivot model first, and the pivot-target model second"
        )
    tokenizers = first.config.text.tokenizer, second.config.text.tokenizer
    if tokenizers[0] != tokenizers[1]:
        raise UserError(
            f"{names} have the tokenisers {' and '.join(tokenizers)}; build both with the same"
        )
    if tokenizers[0] == "sentencepiece":
        pieces = _text_folder(first) / "target.spm", _text_folder(second) / "source.spm"
        if not filecmp.cmp(*pieces, shallow=False):
            raise UserError(
                f"{names} cut the pivot language into different subwords; build both with "
                "'tokenizer: words'"
            )


def _text_folder(model: Model) -> Path:
    return model.folder / (model.config.text.path or TEXT_FOLDER)


def _joined(
    first: Model,
    second: Model,
    languages: Languages | None,
    direct: Pairs | None,
    runtime: Runtime,
    folder: Path,
) -> Model:
    for model in (first, second):
        check_parts(model.config, model.folder, thorough=True)
    text = first.config.text.changed(path=first.config.text.path and TEXT_FOLDER)
    if text.path:
        (folder / TEXT_FOLDER).mkdir()
        for model, side in ((first, "source"), (second, "target")):
            for path in _text_folder(model).glob(f"{side}.*"):
                shutil.copyfile(path, folder / TEXT_FOLDER / path.name)
    with scratch_folder(runtime.temp_dir) as scratch:
        searcher = Decoder(
            _standard_copy(second, scratch), beam=_PHRASE_BEAM, threads=runtime.threads
        )
        table = (scratch if direct else folder) / TABLE_FOLDER
        triangulate(PhraseTable.open(first.table_folder), searcher, table)
        if direct:
            processor = TextProcessor.open(text.tokenizer, folder / TEXT_FOLDER)
            add_direct_pairs(table, direct, processor, runtime, folder / TABLE_FOLDER)
    save_starting_weights(PhraseTable.open(folder / TABLE_FOLDER), folder)
    model = Model(folder)
    features = {
        name: entry.changed(weights=_mean_weights([first, second], entry))
        for name, entry in model.config.features.items()
    }
    config = ModelConfig(languages=languages, text=text, features=features)
    config.save(folder / CONFIG_FILE)
    for name, entry in second.config.features.items():
        if entry.type in _LM_TYPES:
            weights = second.search_weights[name]
            lm = FeatureEntry(type=entry.type, weights=weights, options=entry.options)
            model.add_feature(name, lm, second.folder_of(name))
    return model


def _standard_copy(model: Model, scratch: Path) -> Path:
    """The model without its plugins, which would be slow on so many phrases."""
    (scratch / "second").mkdir()
    copy, weights = model.copy_into(scratch / "second"), model.search_weights
    features = {
        name: entry.changed(weights=weights[name])
        for name, entry in copy.config.features.items()
        if entry.type in (*STANDARD_TYPES, NGRAM_TYPE)
    }
    copy.update(lambda config: config.changed(features=features, combiner="linear"))
    return copy.folder


def _mean_weights(models: Sequence[Model], entry: FeatureEntry) -> list[float]:
    """The mean over the models that have the feature, or else the starting weights."""
    size = len(entry.weights)
    given = [model.search_weights.get(model.name_of(entry.type) or "", []) for model in models]
    fitting = [weights[:size] for weights in given if len(weights) >= size] or [entry.weights]
    means: list[float] = np.mean(fitting, axis=0).round(6).tolist()
    return means
