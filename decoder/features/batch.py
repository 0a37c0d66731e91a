"""The arrays that a feature is given: sentences, their options, and finished derivations."""

from dataclasses import dataclass, replace

import numpy as np

from decoder.base.ragged import Array, Ragged, offsets_of
from decoder.base.vocabulary import Text


@dataclass(frozen=True, eq=False)
class Options:
    """Ways to translate spans of the batch's sentences. Every array has a row for each option."""

    sentence: Array
    start: Array
    stop: Array  # One past the last source word.
    copied: Array  # Whether the option copies an unknown word through.
    target: Text
    source_links: Ragged  # Link positions, counted from the start of each phrase.
    target_links: Ragged
    # Whether the option was made up to spell a suggestion. None means that no option was.
    improvised: Array | None = None
    # The option's entry in the phrase table, or a negative number. None means that none has any.
    entry: Array | None = None
    # The positions, counted from `start`, of the words before `stop` that an option leaves to other
    # options. Only preordering makes such gaps. None means that no option has any.
    gaps: Ragged | None = None

    def __len__(self) -> int:
        return len(self.sentence)


@dataclass(frozen=True, eq=False)
class Batch:
    """Sentences that are searched together, with their options.

    Word ids are local to the batch. `Text.renumbered` converts them to a sub-model's vocabulary.
    """

    source: Text
    options: Options
    # If the sentences are preordered, the position that each word had in the original order.
    order: Ragged | None = None
    # For each sentence, the words of the lines before it, if a feature has `context_lines`.
    context: Text | None = None

    def spans(self) -> Ragged:
        """For each option, where its source words lie in `source.ids.values`."""
        options = self.options
        lengths = options.stop - options.start
        offsets = offsets_of(lengths)
        first = self.source.ids.offsets[options.sentence] + options.start
        return Ragged(np.arange(offsets[-1]) + np.repeat(first - offsets[:-1], lengths), offsets)

    def source_phrases(self) -> Text:
        """The source words of each option."""
        spans = self.spans()
        return Text(self.source.words, spans.with_values(self.source.ids.values[spans.values]))

    def original_source(self) -> Text:
        """The sentences as they were written."""
        if self.order is None:
            return self.source
        return Text(self.source.words, self.source.ids.at(self.order.inverted()))

    def in_original_order(self) -> "Batch":
        """The same options in the original sentences. Each spans its first word to its last."""
        if self.order is None:
            return self
        options, spans = self.options, self.spans()
        words, firsts = self.order.values[spans.values], spans.offsets[:-1]
        start, stop = np.minimum.reduceat(words, firsts), np.maximum.reduceat(words, firsts) + 1
        words -= start[spans.rows]
        links = options.source_links
        links = links.with_values(words[firsts[links.rows] + links.values])
        offsets = offsets_of(stop - start)
        is_gap = Ragged(np.ones(offsets[-1], bool), offsets)
        is_gap.values[offsets[spans.rows] + words] = False
        gaps = Ragged(is_gap.positions[is_gap.values], offsets - spans.offsets)
        options = replace(options, start=start, stop=stop, source_links=links, gaps=gaps)
        return Batch(self.original_source(), options, context=self.context)


@dataclass(frozen=True, eq=False)
class Derivations:
    """Finished translations. Each has its sentence's number, and its options in target order."""

    sentence: Array
    options: Ragged

    def __len__(self) -> int:
        return len(self.sentence)

    def target(self, batch: Batch) -> Text:
        target = batch.options.target
        phrases = target.ids.take(self.options.values)
        return Text(target.words, Ragged(phrases.values, phrases.offsets[self.options.offsets]))

    def links(self, batch: Batch) -> tuple[Ragged, Ragged]:
        """The source and target positions of each translation's links, within the sentences."""
        options, steps = batch.options, self.options
        source, target = (
            side.take(steps.values) for side in (options.source_links, options.target_links)
        )
        words_before = offsets_of(options.target.ids.lengths[steps.values])
        target_starts = words_before[:-1] - words_before[steps.offsets[steps.rows]]
        step, offsets = source.rows, source.offsets[steps.offsets]
        return (
            Ragged(source.values + options.start[steps.values][step], offsets),
            Ragged(target.values + target_starts[step], offsets),
        )
