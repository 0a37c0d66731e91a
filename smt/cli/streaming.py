"""Translating standard input: in large batches, or as soon as the input pauses."""

import os
import select
import sys
from collections.abc import Iterator
from itertools import chain

from decoder.base.limits import LineTooLong
from decoder.files.lines import LineDecoder, lines_of
from smt.cli.output_lines import (
    as_json,
    explanation_text,
    json_line,
    linked_line,
    nbest_line,
    on_one_line,
)
from smt.cli.post_editing import PostEditor
from smt.translating.translator import Translation, Translator

_BATCH_BYTES = 1 << 18
_INPUT = "standard input"


def _batches(encoding: str, batch_bytes: int) -> Iterator[list[str]]:
    decoder, descriptor = LineDecoder(_INPUT, encoding), sys.stdin.fileno()
    blocks, size = [], 0
    while True:
        data = os.read(descriptor, batch_bytes)
        blocks.append(decoder.feed(data))
        size += len(data)
        if not data or size >= batch_bytes or not select.select([descriptor], [], [], 0)[0]:
            yield lines_of(blocks)
            blocks, size = [], 0
        if not data:
            return


def print_lines(lines: list[str]) -> None:
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
    sys.stdout.buffer.flush()


def explain_stream(
    translator: Translator, words: list[str] | None, runners_up: int, encoding: str, *, json: bool
) -> None:
    """Explain the sentence that `words` make up, or without them each line of standard input."""
    sentence = LineDecoder("the sentence").feed(os.fsencode(" ".join(words or [])) + b"\n")
    batches = [[sentence.removesuffix("\n")]] if words else _batches(encoding, _BATCH_BYTES)
    for number, line in enumerate(chain.from_iterable(batches)):
        try:
            explanation = translator.explain(line, runners_up)
        except LineTooLong as error:
            raise LineTooLong("", number + 1, error.words, error.limit) from None
        print_lines(
            [as_json(explanation)]
            if json
            else [*[""] * bool(number), explanation_text(explanation)]
        )


def translate_stream(
    translator: Translator,
    nbest: int | None,
    encoding: str,
    *,
    links: bool,
    json: bool,
    editor: PostEditor | None = None,
) -> None:
    lines_done, previous = 0, None

    def format_line(number: int, translation: Translation) -> str:
        if json:
            return json_line(number, translation)
        return nbest_line(number, translation, links) if nbest else linked_line(translation)

    def answer(lines: list[str]) -> None:
        nonlocal previous
        document = editor.document if editor else None
        read = translator.read(lines, document=document, previous=previous)
        previous = read[-1] if read else previous
        if nbest or links or json:
            lists = translator.nbest_read(read, nbest or 1, with_confidence=json)
            output = [
                format_line(number, translation)
                for number, translations in enumerate(lists, lines_done)
                for translation in translations
            ]
        else:
            output = translator.translate_read(read)
        print_lines(output if json else list(map(on_one_line, output)))

    batch_bytes = max(_BATCH_BYTES // (nbest or 1), 4096) * translator.replicas.count
    batches = _batches(encoding, batch_bytes)
    for lines in editor.one_at_a_time(batches) if editor else batches:
        try:
            answer(lines)
        except LineTooLong as error:
            answer(lines[: error.line - 1])
            raise LineTooLong(
                f"{_INPUT}, ", lines_done + error.line, error.words, error.limit
            ) from None
        lines_done += len(lines)
