"""Writing a model as a Moses system."""

import logging
import shutil
from pathlib import Path

import numpy as np

from decoder.base.errors import UserError
from decoder.base.vocabulary import Vocabulary
from decoder.features.kenlm_model import BINARY_FILE
from decoder.features.stored_scores import StoredScores, open_scores
from decoder.files.atomic import check_replaceable, write_lines, writing, writing_folder
from decoder.files.lines import StrPath
from decoder.files.locks import unchanged
from decoder.model.config import (
    CONTENT_WORDS_TYPE,
    MEMORY_TYPE,
    NEGATION_TYPE,
    NGRAM_TYPE,
    STANDARD_TYPES,
)
from decoder.model.folder import Model
from decoder.model.ngram import ESCAPED_MARKERS, NgramModel
from decoder.model.parts import check_parts
from decoder.model.phrase_table import PhraseTable
from smt.lm.arpa import arpa_blocks
from smt.moses.importing import TYPE_OF_KIND
from smt.moses.tables import write_tables

logger = logging.getLogger(__name__)

_INI, _PHRASES, _REORDERING = "moses.ini", "phrase-table.gz", "reordering-table.gz"
_HEADING = "# Exported by hybrid-smt. Run Moses from this folder."
_LM_TYPES = (NGRAM_TYPE, "kenlm")
_KIND_OF_TYPE = {kind: moses for moses, kind in TYPE_OF_KIND.items()} | dict.fromkeys(
    _LM_TYPES, "KENLM"
)


def escape(word: str) -> str:
    """Moses reads | as a factor mark, [x] as a non-terminal and <s> as a sentence boundary."""
    if word.startswith("[") and word.endswith("]"):
        word = f"&#91;{word[1:-1]}&#93;"
    return ESCAPED_MARKERS.get(word, word).replace("|", "&#124;")


def export_moses(model: StrPath, output: StrPath) -> None:
    """Write `moses.ini`, `phrase-table.gz`, `reordering-table.gz` and `lm.arpa.gz`."""
    with unchanged(model):
        _export(Model(model), output)


def _export(opened: Model, output: StrPath) -> None:
    as_columns = [
        name
        for name, entry in opened.config.features.items()
        if entry.type in (NEGATION_TYPE, CONTENT_WORDS_TYPE) and entry.is_stored
    ]
    entries = {
        name: entry for name, entry in opened.config.features.items() if name not in as_columns
    }
    if memory := opened.name_of(MEMORY_TYPE):
        del entries[memory]
        logger.warning("Moses has no translation memory, so the export leaves the memory out")
    for name, entry in entries.items():
        if entry.type not in (*STANDARD_TYPES, *_LM_TYPES) or entry.mode == "rescore":
            raise UserError(
                f"{opened.place_of(name)}: Moses cannot represent the feature '{name}'; "
                "export a model without it"
            )
    if opened.config.combiner != "linear":
        raise UserError(
            f"{opened.folder}: Moses cannot represent the neural combiner; "
            "write 'combiner: linear' in model.yaml"
        )
    if opened.config.search.algorithm == "chart":
        logger.warning("Moses will search from left to right, and not with this model's chart")
    ini = Path(output, _INI)
    if ini.is_file() and not ini.read_bytes().startswith(_HEADING.encode()):
        raise UserError(f"{output} holds another Moses system; choose another output folder")
    check_replaceable(output, _INI, inputs=[opened.folder])
    check_parts(opened.config, opened.folder, thorough=True)
    table = PhraseTable.open(opened.table_folder)
    table.verify()
    if as_columns:
        table_name = str(opened.name_of("phrase_table"))
        joined = [weight for name in (table_name, *as_columns) for weight in opened.weights[name]]
        entries[table_name] = entries[table_name].changed(weights=joined)
    search = opened.config.search
    features, weights = [], []
    with writing_folder(output, _INI) as folder:
        _write_tables(table, [open_scores(opened, name, table) for name in as_columns], folder)
        lms = [name for name, entry in entries.items() if entry.type in _LM_TYPES]
        for name, entry in entries.items():
            kind = _KIND_OF_TYPE[entry.type]
            moses_name, arguments = f"{kind}0", ""
            scores = f"num-features={len(entry.weights)} input-factor=0 output-factor=0"
            if entry.type == "phrase_table":
                moses_name = "TranslationModel0"
                arguments = f"{scores} table-limit={search.table_limit} path={_PHRASES}"
            elif entry.type == "reordering":
                arguments = f"{scores} type={table.reordering_model}-allff path={_REORDERING}"
            elif name in lms:
                moses_name = f"LM{lms.index(name)}"
                arguments = _write_lm(opened, name, folder / f"lm{lms.index(name) or ''}")
            features.append(f"{kind} name={moses_name} {arguments}".strip())
            weights.append(f"{moses_name}= {' '.join(map(str, entry.weights))}")
        sections = {
            "input-factors": ["0"],
            "mapping": ["0 T 0"],
            "distortion-limit": [str(search.distortion_limit)],
            "feature": features,
            "weight": weights,
        }
        lines = [line for name, body in sections.items() for line in ("", f"[{name}]", *body)]
        write_lines(folder / _INI, [_HEADING, *lines])
    if opened.config.text.tokenizer != "none":
        logger.warning("The exported system takes and gives text as 'smt prepare' writes it")


def _write_tables(table: PhraseTable, stored: list[StoredScores], folder: Path) -> None:
    """The stored scores become further phrase scores."""
    parts = (
        part._replace(scores=np.hstack([part.scores, *(scores[entries] for scores in stored)]))
        for entries, part in table.parts()
    )
    vocabularies = table.source_vocabulary, table.target_vocabulary
    words = [Vocabulary.of(map(escape, vocabulary.words())) for vocabulary in vocabularies]
    reordering = folder / _REORDERING if table.reordering_model else None
    write_tables(parts, words, folder / _PHRASES, reordering)


def _write_lm(model: Model, name: str, stem: Path) -> str:
    """Write the LM's file, and return its arguments in moses.ini."""
    if model.config.features[name].type != NGRAM_TYPE:
        shutil.copyfile(model.folder_of(name) / BINARY_FILE, stem.with_suffix(".binary"))
        return f"factor=0 path={stem.name}.binary"
    lm = NgramModel.open(model.folder_of(name))
    lm.verify()
    words = [word if word in ESCAPED_MARKERS else escape(word) for word in lm.vocabulary.words()]
    with writing(stem.with_suffix(".arpa.gz")) as stream:
        for block in arpa_blocks(lm, words):
            stream.write(block)
    return f"factor=0 order={lm.order} path={stem.name}.arpa.gz"
