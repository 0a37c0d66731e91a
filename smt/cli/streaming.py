"""Translating standard input: in batches while it flows, and at once when it pauses."""

import os
import select
import sys
from collections.abc import Iterator

from decoder.lines import LineDecoder, lines_of
from decoder.search import LineTooLong
from smt.translator import Translation, Translator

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


def _nbest_line(number: int, translation: Translation) -> str:
    features = " ".join(
        f"{name}= {' '.join(f'{value:.7g}' for value in values)}"
        for name, values in translation.features.items()
    )
    text = translation.text.replace("|||", "&#124;" * 3)
    return f"{number} ||| {text} ||| {features} ||| {translation.total:.7g}"


def translate_stream(translator: Translator, nbest: int | None, encoding: str) -> None:
    done = 0

    def answer(lines: list[str]) -> None:
        if nbest is None:
            output = translator.translate(lines)
        else:
            lists = enumerate(translator.nbest(lines, nbest), done)
            output = [_nbest_line(number, found) for number, own in lists for found in own]
        sys.stdout.buffer.write("".join(f"{line}\n" for line in output).encode())
        sys.stdout.buffer.flush()

    for lines in _batches(encoding, max(_BATCH_BYTES // (nbest or 1), 4096)):
        try:
            answer(lines)
        except LineTooLong as error:
            answer(lines[: error.line - 1])
            raise LineTooLong(f"{_INPUT}, ", done + error.line, error.words) from None
        done += len(lines)
