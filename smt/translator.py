"""Translating lines of text."""

from collections.abc import Iterable
from dataclasses import dataclass

from decoder.lines import StrPath
from decoder.nbest import Hypothesis
from decoder.runtime import Device
from decoder.search import Decoder, check_lengths
from smt.text.processing import TextProcessor


@dataclass(frozen=True)
class Translation(Hypothesis):
    text: str


class Translator:
    """Takes and gives text in the form that the model was trained on: raw, or tokenised.

    Arguments left at None take their value from `model.yaml`.
    """

    def __init__(
        self,
        model: StrPath,
        *,
        beam: int | None = None,
        distortion_limit: int | None = None,
        threads: int | None = None,
        device: Device = "auto",
    ) -> None:
        self._decoder = Decoder(
            model, beam=beam, distortion_limit=distortion_limit, threads=threads, device=device
        )
        self._text = TextProcessor.of_model(self._decoder.model)

    def translate(self, lines: Iterable[str]) -> list[str]:
        """A translation for each line."""
        lines, sentences = self._split(lines)
        batches = self._decoder.batches(sentences)
        outputs = (words for lists in batches for words in lists.target().sentences())
        return list(map(self._text.target.join, outputs, lines))

    def nbest(self, lines: Iterable[str], count: int) -> list[list[Translation]]:
        """For each line, up to `count` distinct translations, best first, with their scores."""
        lines, sentences = self._split(lines)
        lists = []
        for line, hypotheses in zip(lines, self._decoder.decode(sentences, count), strict=True):
            by_text: dict[str, Translation] = {}
            for hypothesis in hypotheses:
                text = self._text.target.join(hypothesis.words, line)
                by_text.setdefault(text, Translation(**vars(hypothesis), text=text))
            lists.append(list(by_text.values()))
        return lists

    def _split(self, lines: Iterable[str]) -> tuple[list[str], list[list[str]]]:
        if isinstance(lines, str):
            raise TypeError("expected a list of lines, not one string")
        lines = [line.removeprefix("\ufeff") for line in lines]
        sentences = list(map(self._text.source.split, lines))
        check_lengths(sentences)
        return lines, sentences
