"""A preordered search against plain searches of each order."""

import random

import numpy as np
import pytest
from support.plugins import Brackets, Spans, Suggesting, noise
from support.random_system import SOURCE_WORDS, random_sentence, random_system, use_chart

import smt
from decoder import Decoder, Ragged, Text
from decoder.model.config import FeatureEntry
from decoder.model.folder import Model
from decoder.preordering.parser import Parser
from decoder.search.hints import Hints, moved_hints
from decoder.search.searchers.prefix import Prefix
from decoder.search.terms import Demand, Sentence, Term

WEIGHT, ORDERS = 0.4, 5


def preorder(folder, seed):
    """Give the model a random parser. Returns the parser, and a decoder of the model without it."""
    plain = Decoder(folder / "model", beam=0)
    parser = Parser.untrained(SOURCE_WORDS, np.random.default_rng(seed))
    parser.weights[:] *= 2
    parser.save(folder / "parser")
    options = {"orders": ORDERS, "margin": 99}
    entry = FeatureEntry(type="preordering", weights=[WEIGHT], options=options)
    Model(folder / "model").add_feature("preordering", entry, folder / "parser")
    return parser, plain


def add(folder, kind, **description):
    (folder / "added").mkdir(exist_ok=True)
    smt.SubModel(type=kind, weights=[0.3], **description).save(folder / "added/submodel.yaml")
    smt.add(folder / "model", folder / "added")


def by_order(parser, source, search):
    """Each hypothesis of each order, as its total, its words, its phrases and its links."""
    _, orders, scores = parser.orders(Text.of([source]), count=ORDERS)
    return sorted(
        (
            (
                found.total + WEIGHT * score,
                found.words,
                [(sorted(order[step.start : step.stop]), step.words) for step in found.phrases],
                sorted((order[i], j) for i, j in found.links),
            )
            for order, score in zip(orders.tolist(), scores.tolist(), strict=True)
            for found in search([source[at] for at in order])[0]
        ),
        reverse=True,
    )


def assert_is_the_top(hypotheses, expected, identity):
    firsts = {}
    for row in expected:
        firsts.setdefault(repr(row[identity]), row[0])
    assert [found.total for found in hypotheses] == pytest.approx([*firsts.values()][:6], abs=1e-3)
    for found in hypotheses:
        phrases = [(step.positions, step.words) for step in found.phrases]
        assert (pytest.approx(found.total, abs=1e-3), found.words, phrases, found.links) in expected


@pytest.mark.parametrize("seed", range(8))
def test_the_list_is_the_best_of_all_orders_and_refers_to_the_original(tmp_path, seed):
    random_system(tmp_path, seed, distortion_limit=seed % 3)
    (parser, plain), rng = preorder(tmp_path, seed), random.Random(seed)
    decoder, sources = (
        Decoder(tmp_path / "model", beam=0),
        [random_sentence(rng, n) for n in (5, 4)],
    )
    *lists, (empty,) = decoder.decode([*sources, []], 6)
    assert empty.words == []
    for source, listed in zip(sources, lists, strict=True):
        expected = by_order(parser, source, lambda words: plain.decode([words], 6))
        assert_is_the_top(listed, expected, identity=1)
        for found in listed:
            values = decoder.layout.join(found.features)
            assert found.total == pytest.approx(values @ decoder.features.weights, abs=1e-3)
        given = [listed[0].words]
        expected = by_order(parser, source, lambda words, to=given: plain.force([words], to, 6))
        assert_is_the_top(decoder.force([source], given, 6)[0], expected, identity=2)


@pytest.mark.parametrize("mode", ["search", "rescore"])
@pytest.mark.parametrize("preordered", [None, True])
def test_a_plugin_reads_the_order_that_it_was_trained_on(tmp_path, test_plugins, mode, preordered):
    random_system(tmp_path, 1)
    parser, _ = preorder(tmp_path, 1)
    add(tmp_path, "spans", mode=mode, preordered=preordered)
    source, differences = ["a", "b", "c", "d", "a", "c"], 0
    _, orders, scores = parser.orders(Text.of([source]), count=ORDERS)
    for found in Decoder(tmp_path / "model").decode([source], 50)[0]:
        order = orders.tolist()[scores.tolist().index(found.features["preordering"][0])]
        as_written = Spans.definition(source, found.phrases)[0]
        as_searched = sum(
            noise(source[min(step.positions, key=order.index)], *step.words)
            for step in found.phrases
        )
        wanted = as_searched if preordered else as_written
        assert found.features["spans"] == pytest.approx([wanted], abs=1e-3)
        differences += abs(as_written - as_searched) > 0.01
    assert differences


@pytest.mark.parametrize("preordered", [None, True])
def test_only_a_join_plugin_of_the_parsers_order_joins_a_chart(tmp_path, test_plugins, preordered):
    random_system(tmp_path, 1)
    preorder(tmp_path, 1)
    use_chart(tmp_path / "model", distortion_limit=0)
    add(tmp_path, "brackets", preordered=preordered)
    decoder, source = Decoder(tmp_path / "model"), ["a", "b", "c"]
    assert ("brackets" in decoder.features.in_search) == bool(preordered)
    gapless = [f for f in decoder.decode([source], 50)[0] if not any(p.gaps for p in f.phrases)]
    as_written = [pytest.approx(Brackets.definition(source, f.phrases), abs=1e-3) for f in gapless]
    assert ([found.features["brackets"] for found in gapless] == as_written) == (not preordered)


def test_a_suggester_is_asked_once_and_in_the_original_order(tmp_path, test_plugins, monkeypatch):
    random_system(tmp_path, 2)
    preorder(tmp_path, 2)
    add(tmp_path, "suggesting", options={"lines": ["new v"]})
    asked, suggest = [], Suggesting.suggest

    def noting(self, source, count):
        asked.extend(source.sentences())
        return suggest(self, source, count)

    monkeypatch.setattr(Suggesting, "suggest", noting)
    decoder, sources = Decoder(tmp_path / "model"), [["a", "b", "c", "d"], ["d", "c", "a"]]
    decoder.set_weights(decoder.model.weights | {"suggesting": [1000]})
    assert [found.words for (found,) in decoder.decode(sources)] == [["new", "v"]] * 2
    assert asked == sources


def test_a_plugin_of_a_parsers_order_joins_no_other_model(tmp_path, test_plugins):
    random_system(tmp_path, 1)
    with pytest.raises(smt.UserError, match="does not preorder"):
        add(tmp_path, "spans", preordered=True)


@pytest.mark.parametrize("seed", range(4))
def test_terms_keep_their_words_and_their_demands(tmp_path, seed):
    random_system(tmp_path, seed)
    preorder(tmp_path, seed)
    terms = [
        Term(0, 1, ("first",), Demand.IN_ORDER),
        Term(1, 3, ("term",), Demand.FORCED),
        Term(4, 5, ("second",), Demand.IN_ORDER),
        Term(6, 7, ("wall",), Demand.WALL),
    ]
    sentence = Sentence(random_sentence(random.Random(seed), 9), terms)
    decoder = Decoder(tmp_path / "model")
    (listed,) = decoder.decode([sentence], 30)
    for found in (*listed, decoder.complete(sentence, Prefix([]))):
        spans = {step.words[0]: step.positions for step in found.phrases if step.words}
        assert [spans[term.words[0]] for term in terms] == [[0], [1, 2], [4], [6]]
        assert found.words.index("first") < found.words.index("second")
    for found in listed:
        read = [position for step in found.phrases for position in step.positions]
        assert (sorted(read[:6]), read[6], sorted(read[7:])) == ([0, 1, 2, 3, 4, 5], 6, [7, 8])


def test_hints_follow_their_words():
    def hints(*pairs):
        starts, stops, targets, links = zip(*pairs, strict=True)
        ends = (np.cumsum(list(map(len, rows))) for rows in (targets, links))
        table = np.stack([starts, stops, *ends], axis=1, dtype=np.int32)
        values = np.repeat(np.float32(list(map(len, targets))), 6)
        rest = [np.empty(0)] * 3
        return Hints(
            "v w x", table, Ragged.of(targets).values, Ragged.of(links).values, values, *rest
        )

    def rows(hints):
        return [np.ravel(array).tolist() for array in hints[1:5]]

    given = hints((0, 1, [0], [0, 0]), (0, 2, [0, 1], [0, 0]), (1, 3, [1, 2, 0], [0, 0, 1, 2]))
    places = Ragged.of([[0, 1, 2], [0], [3, 1, 0, 2]])
    unmoved, none, moved = moved_hints([given, None, given], places)
    expected = hints((0, 2, [1, 2, 0], [1, 0, 0, 2]), (3, 4, [0], [0, 0]))
    assert (rows(unmoved), none, rows(moved)) == (rows(given), None, rows(expected))
