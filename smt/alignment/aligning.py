"""Aligning the files of a corpus."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from decoder.base.errors import UserError
from decoder.base.runtime import Device, Runtime, thread_count
from decoder.base.vocabulary import Text
from decoder.files.atomic import (
    append_lines,
    check_replaceable,
    check_same_kind,
    check_writable,
    is_stream,
    writing,
)
from decoder.files.lines import StrPath
from decoder.files.scratch import scratch_folder
from smt.alignment.alignments import Alignments
from smt.alignment.dictionary import DICTIONARY_START, dictionary_of, write_dictionary
from smt.alignment.models.fast_align import FastAlignOptions
from smt.alignment.models.program import find_program, run_fast_align
from smt.alignment.symmetrise import Symmetrisation
from smt.alignment.word_aligner import (
    DESCRIPTION_FILE,
    AlignerSettings,
    WordAligner,
    blank_unfit,
    train_aligner,
)
from smt.corpus.links import Links, LinksWriter
from smt.corpus.parallel_text import read_texts
from smt.sharding.off_heap import off_heap, row_runs
from smt.sharding.resources import Size, with_resources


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
    memory: Size | None = None,
    temp_dir: StrPath | None = None,
    cluster: str | None = None,
) -> None:
    """Write a line of links for each pair of tokenised lines.

    Without `target`, each line of `source` is `source ||| target`. The aligner is trained on that
    text, unless `model` names a saved one.
    """
    if model and (save_model or method):
        raise UserError("a saved aligner is used as it is; leave out --method and --save-model")
    if fast_align_bin and (model or save_model or method not in (None, "fast_align")):
        raise UserError("--fast-align-bin goes with no other --method, --model or --save-model")
    check_writable([output, confidence, scores, dictionary], inputs=[source, target, save_model])
    check_same_kind(output, r"\s*\d+-\d+\s[\d\s-]*$", "word links")
    for numbers in (confidence, scores):
        check_same_kind(numbers, r"\s*[01]\.[\d\s.]*$", "an aligner's scores")
    check_same_kind(dictionary, DICTIONARY_START, "an aligner's dictionary")
    if save_model:
        check_replaceable(save_model, DESCRIPTION_FILE, inputs=[source, target])
    settings = AlignerSettings().changed(
        method=method, symmetrisation=symmetrisation, threshold=threshold, options=options
    )
    runtime = Runtime(thread_count(threads), device, seed)
    runtime = with_resources(runtime, output, memory, temp_dir, cluster)

    def open_aligner(folder: StrPath) -> WordAligner:
        return WordAligner(
            folder,
            symmetrisation=symmetrisation,
            threshold=threshold,
            options=options,
            threads=threads,
            device=device,
        )

    aligner = open_aligner(model) if model else None
    with ExitStack() as stack:
        stack.enter_context(off_heap(runtime))
        sources, targets = read_texts(source, target, encoding)
        if fast_align_bin:
            program, program_options = (
                find_program(fast_align_bin),
                FastAlignOptions.parse(settings.options),
            )
            predictions = run_fast_align(program, sources, targets, program_options, runtime)
            merging = symmetrisation or "grow-diag-final-and"
            runs = iter([Alignments(sources, targets, predictions, merging, settings.threshold)])
        else:
            if not aligner:
                scratch = stack.enter_context(scratch_folder(runtime.temp_dir))
                folder = Path(save_model or scratch / "aligner").resolve()
                beside = folder if save_model or is_stream(output) else Path(output).resolve()
                train_aligner(sources, targets, settings, folder, beside, runtime)
                aligner = open_aligner(folder)
            runs = _in_runs(aligner, *blank_unfit(sources, targets))
        links = _write(runs, output, confidence, scores, keep=bool(dictionary))
        if dictionary:
            write_dictionary(dictionary, dictionary_of(sources, targets, links))


def _in_runs(aligner: WordAligner, source: Text, target: Text) -> Iterator[Alignments]:
    """Align the corpus one run of sentence pairs at a time, to bound the memory in use."""
    for run in row_runs(source.ids, target.ids):
        yield aligner.align(source.between(*run), target.between(*run))


def _write(
    runs: Iterable[Alignments],
    output: StrPath,
    confidence: StrPath | None,
    scores: StrPath | None,
    *,
    keep: bool,
) -> Links:
    """Write each output that has a path. With `keep`, also return the links, else none."""

    def confidences(alignments: Alignments) -> Iterator[str]:
        rows = alignments.links.source.with_values(alignments.confidence).tolist()
        return (" ".join(f"{value:.2f}" for value in row) for row in rows)

    outputs: list[tuple[StrPath | None, Callable[[Alignments], Iterable[str]]]] = [
        (output, lambda alignments: alignments.links.lines()),
        (confidence, confidences),
        (scores, lambda alignments: (f"{score:.3f}" for score in alignments.scores.tolist())),
    ]
    kept = LinksWriter()
    with ExitStack() as stack:
        streams = [(stack.enter_context(writing(path)), lines) for path, lines in outputs if path]
        for alignments in runs:
            for stream, lines in streams:
                append_lines(stream, lines(alignments))
            if keep:
                kept.append(alignments.links)
    return kept.mapped()
