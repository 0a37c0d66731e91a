"""Aligning the files of a corpus."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from decoder.atomic import check_writable, is_stream, write_lines
from decoder.errors import UserError
from decoder.lines import StrPath
from decoder.runtime import Device, Runtime, thread_count
from smt.alignment.alignments import Alignments
from smt.alignment.dictionary import write_dictionary
from smt.alignment.fast_align import FastAlignOptions
from smt.alignment.program import find_program, run_fast_align
from smt.alignment.symmetrise import Symmetrisation
from smt.alignment.word_aligner import AlignerSettings, WordAligner, train_aligner
from smt.corpus import read_pairs, text_of


def align(
    source: StrPath,
    target: StrPath | None = None,
    output: StrPath = "-",
    *,
    method: str | None = None,
    symmetrisation: Symmetrisation | None = None,
    threshold: float | None = None,
    options: Mapping[str, Any] | None = None,
    save_model: StrPath | None = None,
    model: StrPath | None = None,
    fast_align_bin: StrPath | None = None,
    confidence: StrPath | None = None,
    scores: StrPath | None = None,
    dictionary: StrPath | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: Device = "auto",
    seed: int = 1,
) -> None:
    """Write a line of links for each pair of tokenised lines.

    Without `target`, each line of `source` is `source ||| target`. The aligner is trained on that
    text, unless `model` names a saved one.
    """
    if model and (save_model or method):
        raise UserError("a saved aligner is used as it is; leave out --method and --save-model")
    if fast_align_bin and (model or save_model or method not in (None, "fast_align")):
        raise UserError("--fast-align-bin goes with no other --method, --model or --save-model")
    check_writable([output, confidence, scores, dictionary], inputs=[source, target])
    settings = AlignerSettings().changed(
        method=method, symmetrisation=symmetrisation, threshold=threshold, options=options
    )
    runtime = Runtime(thread_count(threads), device, seed)

    def opened(folder: StrPath) -> WordAligner:
        return WordAligner(
            folder,
            symmetrisation=symmetrisation,
            threshold=threshold,
            options=options,
            threads=threads,
            device=device,
        )

    aligner = opened(model) if model else None
    sources, targets = map(text_of, read_pairs(source, target, encoding))
    if aligner:
        found = aligner.align(sources, targets)
    elif fast_align_bin:
        program, chosen = find_program(fast_align_bin), FastAlignOptions.parse(settings.options)
        predictions = run_fast_align(program, sources, targets, chosen, runtime.threads)
        merging = symmetrisation or "grow-diag-final-and"
        found = Alignments(sources, targets, predictions, merging, settings.threshold)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(save_model or Path(scratch, "aligner")).resolve()
            beside = folder if save_model or is_stream(output) else Path(output).resolve()
            train_aligner(sources, targets, settings, folder, beside, runtime)
            found = opened(folder).align(sources, targets)

    write_lines(output, found.links.lines())
    if confidence:
        rows = found.links.source.with_values(found.confidence).tolist()
        write_lines(confidence, (" ".join(f"{value:.2f}" for value in row) for row in rows))
    if scores:
        write_lines(scores, (f"{score:.3f}" for score in found.scores.tolist()))
    if dictionary:
        write_dictionary(dictionary, found.dictionary())
