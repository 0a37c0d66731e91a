"""Putting the source side of a corpus into another order.

An order has a row for each sentence: the original positions of its words, in their new order.
Corpora may be larger than the memory, so everything is done in parts.
"""

import numpy as np

from decoder.base.ragged import Ragged
from decoder.base.vocabulary import Text
from decoder.preordering.parser import Parser
from smt.corpus.links import Links, LinksWriter
from smt.sharding.off_heap import mapped_rows, row_runs


def best_order(parser: Parser, text: Text, threads: int) -> Ragged:
    parts = (text.between(*run) for run in row_runs(text.ids))
    return mapped_rows(parser.orders(part, threads=threads).positions for part in parts)


def inverse(order: Ragged) -> Ragged:
    """The order that undoes `order`."""
    return mapped_rows(order.between(*run).inverted() for run in row_runs(order))


def permuted_text(text: Text, order: Ragged) -> Text:
    parts = (text.ids.between(*run).at(order.between(*run)) for run in row_runs(order))
    return Text(text.words, mapped_rows(parts))


def permuted_links(links: Links, order: Ragged) -> Links:
    writer = LinksWriter()
    for run in row_runs(order):
        part = links.between(*run)
        source = order.between(*run).inverted().at(part.source)
        rising = np.lexsort((part.target.values, source.values, source.rows))
        writer.append(
            Links(*(side.with_values(side.values[rising]) for side in (source, part.target)))
        )
    return writer.mapped()
