"""Turning new pairs into the journal's records, and records into the arrays of the kernels."""

from collections.abc import Sequence
from dataclasses import dataclass

from decoder.base.errors import UserError
from decoder.base.limits import MAX_SENTENCE_WORDS
from decoder.base.unicode import composed
from decoder.base.vocabulary import Text
from smt.corpus.links import Links
from smt.text.processing import TextProcessor
from smt.translating.memory.aligned.aligner import links_of
from smt.translating.memory.aligned.link_counts import LinkCounts
from smt.translating.memory.aligned.pairs import AlignedPairs
from smt.translating.memory.aligned.tokenising import tokenised
from smt.translating.memory.entries import GivenPairs, Pair
from smt.translating.memory.learnt.journal import Analysis, Record


def checked_pairs(given: GivenPairs) -> list[Pair]:
    pairs = []
    for number, row in enumerate(given, 1):
        plural = row.plural if isinstance(row, Pair) else None
        texts = row[:5] if isinstance(row, Pair) else row
        if (
            isinstance(row, str)
            or not 2 <= len(texts) <= 5
            or not all(isinstance(text, str) for text in texts)
        ):
            raise UserError(f"pair {number}: expected a source, a target and perhaps a context")
        try:
            "".join(texts).encode()
        except UnicodeEncodeError:
            raise UserError(
                f"pair {number} holds half of a surrogate pair; decode it again"
            ) from None
        source, target, context, origin, document = [*texts, "", "", ""][:5]
        source, target = (composed(side.removeprefix("\ufeff")) for side in (source, target))
        if not (source.strip() and target.strip()):
            raise UserError(f"pair {number} has an empty side; give both, or leave the pair out")
        pairs.append(Pair(source, target, context, origin, document, plural))
    return pairs


@dataclass(frozen=True)
class Analyser:
    text: TextProcessor
    counts: LinkCounts
    identity: str  # Changes whenever the text processing or the counts do.

    def records(self, pairs: Sequence[Pair]) -> list[Record]:
        source, target = tokenised(self.text, pairs)
        for side in (source, target):
            if (longest := side.ids.lengths.max(initial=0)) > MAX_SENTENCE_WORDS:
                raise UserError(
                    f"pair {side.ids.lengths.argmax() + 1} has {longest:,} words, and the limit is "
                    f"{MAX_SENTENCE_WORDS:,}; split it into sentences"
                )
        links = links_of(self.counts, source, target).lines()
        rows = zip(pairs, source.sentences(), target.sentences(), links, strict=True)
        return [
            Record(pair, Analysis(self.identity, " ".join(words), " ".join(translation), line))
            for pair, words, translation, line in rows
        ]

    def is_stale(self, record: Record) -> bool:
        return record.analysis is not None and record.analysis.model != self.identity

    def renewed(self, records: Sequence[Record]) -> list[Record]:
        """The records, with a new analysis for each pair that another model analysed."""
        stale = [record.pair for record in records if self.is_stale(record)]
        fresh = iter(self.records(stale) if stale else ())
        return [next(fresh) if self.is_stale(record) else record for record in records]

    def aligned(self, analyses: Sequence[Analysis]) -> AlignedPairs:
        source = Text.of(analysis.source.split() for analysis in analyses)
        target = Text.of(analysis.target.split() for analysis in analyses)
        lines = [analysis.links for analysis in analyses]
        links = Links.parse(lines, source.ids, target.ids, "learnt pair")
        return AlignedPairs.of(source, target, links)
