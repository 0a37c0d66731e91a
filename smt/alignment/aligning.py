"""Training, saving and applying an aligner."""

import logging
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from decoder.atomic import check_replaceable, write_lines, writing_folder
from decoder.errors import UserError
from decoder.lines import StrPath
from decoder.plugins import load_plugin
from decoder.ragged import Ragged, offsets_of
from decoder.runtime import Device, Runtime, thread_count
from decoder.settings import Settings, read_versioned
from decoder.vocabulary import Text
from smt.alignment.protocol import Aligner
from smt.alignment.symmetrise import Symmetrisation, symmetrise
from smt.corpus import MAX_TRAINING_WORDS, read_parallel, text_of, usable_pairs

logger = logging.getLogger(__name__)

_DESCRIPTION_FILE, _VERSION = "aligner.yaml", 1


class AlignmentSettings(Settings):
    method: str = "hmm"
    symmetrisation: Symmetrisation | None = None
    options: dict[str, Any] = {}  # noqa: RUF012


class _SavedAligner(AlignmentSettings):
    format: int = _VERSION


def align(
    source: StrPath,
    target: StrPath,
    output: StrPath,
    *,
    method: str | None = None,
    symmetrisation: Symmetrisation | None = None,
    options: Mapping[str, Any] | None = None,
    save_model: StrPath | None = None,
    model: StrPath | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: Device = "auto",
    seed: int = 1,
) -> None:
    """Write a line of links for each pair of tokenised lines.

    The aligner is trained on that text, unless `model` names a saved one.
    """
    if model and (save_model or method):
        raise UserError("a saved aligner is used as it is; leave out --method and --save-model")
    saved = _read_description(Path(model)) if model else _SavedAligner()
    saved = saved.changed(method=method, symmetrisation=symmetrisation)
    aligner: Aligner = load_plugin("aligner", saved.method)()
    chosen = aligner.Options.parse({**saved.options, **(options or {})})
    runtime = Runtime(thread_count(threads), device, seed)
    if save_model:
        check_replaceable(save_model, _DESCRIPTION_FILE)
    sources, targets = map(text_of, read_parallel([source, target], encoding))

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(model or save_model or Path(scratch, "aligner"))
        if not model:
            kept = usable_pairs(sources.ids.lengths, targets.ids.lengths)
            with writing_folder(folder, _DESCRIPTION_FILE) as draft:
                aligner.train(sources.take(kept), targets.take(kept), chosen, draft, runtime)
                saved.changed(options=chosen.model_dump()).save(draft / _DESCRIPTION_FILE)
        predictions = aligner.align(*_blank_overlong(sources, targets), chosen, folder, runtime)
    default: Symmetrisation = getattr(aligner, "symmetrisation", "grow-diag-final-and")
    write_lines(output, symmetrise(predictions, saved.symmetrisation or default).lines())


def _read_description(folder: Path) -> _SavedAligner:
    path = folder / _DESCRIPTION_FILE
    if not path.is_file():
        raise UserError(f"{folder} is not a saved aligner; make one with 'smt align --save-model'")
    return read_versioned(path, _SavedAligner, _VERSION)


def _blank_overlong(source: Text, target: Text) -> tuple[Text, Text]:
    fits = np.maximum(source.ids.lengths, target.ids.lengths) <= MAX_TRAINING_WORDS
    if fits.all():
        return source, target
    logger.warning("Pairs over %d words get no links: %d", MAX_TRAINING_WORDS, (~fits).sum())

    def blanked(text: Text) -> Text:
        ids = text.ids
        return Text(text.words, Ragged(ids.values[fits[ids.rows]], offsets_of(ids.lengths * fits)))

    return blanked(source), blanked(target)
