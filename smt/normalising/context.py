"""Choosing how much a normaliser trusts its word LM, by the accuracy on running text."""

from collections.abc import Sequence
from pathlib import Path

from decoder.search.decoder import Decoder
from smt.normalising.building import weights_for
from smt.normalising.tables import in_lines
from smt.text.respelling.accuracy import MEASURES, percentage
from smt.translating.source_lines import LineReader

_WEIGHTS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.3)


def as_running_text(sides: Sequence[Sequence[str]]) -> list[list[str]]:
    """Join consecutive rows into lines, if the source has a word a row."""
    if sum(" " in row for row in sides[0]) > len(sides[0]) // 10:
        return list(map(list, sides))
    return [list(map(" ".join, in_lines(rows))) for rows in sides]


def accuracy_by_weight(
    model: Path, dev: Sequence[Sequence[str]], threads: int
) -> dict[float, float]:
    """`dev` holds the source rows, and then those of each reference."""
    decoder = Decoder(model, threads=threads)
    reader, (sources, *references) = LineReader(decoder), as_running_text(dev)
    parts = [reader.read(line, whole=True).sentences[0] for line in sources]
    accuracies = {}
    for weight in _WEIGHTS:
        decoder.set_weights(weights_for(weight))
        batches, remaining = decoder.batches(part.sentence for part in parts), iter(parts)
        texts = [text for lists in batches for text in reader.sentence_texts(lists, remaining)]
        accuracies[weight] = percentage(MEASURES["accuracy"].statistics(texts, references))
    return accuracies
