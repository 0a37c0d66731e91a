"""Each model of joins' score of a derivation, from its stored weights, one node at a time."""

import numpy as np

from neural_features.common.stored import StoredNetwork
from neural_features.common.word_ids import END, MASKED, START, UNKNOWN
from neural_features.reordering.boundary_words import hashed_features
from reference.chart import Join, joins_of, tree_of
from reference.phrase_models import PhraseModel, autoencode, layer, unit
from smt.submodels.description import describe


def _edges(words):
    return [words[0], words[-1]] if words else [MASKED, MASKED]


def _in_source_order(join):
    return sorted(join, key=lambda part: part.start)


def _order_scores(logits, join):
    scores = np.zeros(3)
    scores[int(join.inverted)] = logits[int(join.inverted)] - np.logaddexp(*logits)
    return scores


class JoinModel:
    """Called with a source and steps, as the reference search calls a plugin."""

    def __init__(self, folder):
        description = describe(folder)
        self.folder, self.stored = folder, StoredNetwork.open(folder, description.options)
        self.weights, self.score = self.stored.weights, getattr(self, description.type)

    def __call__(self, source, steps):
        self.source = [self.stored.source_ids._ids.get(word, UNKNOWN) for word in source]
        return list(self.score(source, steps, joins_of(tree_of(steps))))

    def f(self, node):
        return self.source[node.start : node.stop]

    def e(self, node):
        return [self.stored.target_ids._ids.get(word, UNKNOWN) for word in node.words]

    def maxent_reordering(self, source, steps, joins):
        table, total = self.weights["joins.weights"], np.zeros(3)
        for join in joins:
            blocks = (
                np.array([_edges(self.f(part)) + _edges(self.e(part))], np.uint64)
                for part in _in_source_order(join)
            )
            total += _order_scores(table[hashed_features(*blocks, len(table))[0]].sum(0), join)
        return total

    def block_vector(self, side, node):
        if not isinstance(node, Join):
            return autoencode(self.weights, f"{side}.", (self.f, self.e)[side == "target"](node))[0]
        parts = _in_source_order(node) if side == "source" else node
        children = np.concatenate([self.block_vector(side, part) for part in parts])
        return unit(np.tanh(layer(self.weights, f"joins.{side}.encoder", children)))

    def rae_reordering(self, source, steps, joins):
        total = np.zeros(3)
        for join in joins:
            sides, parts = ("source", "target"), _in_source_order(join)
            blocks = np.concatenate(
                [self.block_vector(side, part) for side in sides for part in parts]
            )
            hidden = np.tanh(layer(self.weights, "joins.first", blocks))
            total += _order_scores(layer(self.weights, "joins.output", hidden), join)
        return [*total, PhraseModel(self.folder)(source, steps)[3]]

    def around(self, *bounds):
        padded = [START, *self.source, END]
        return self.weights["source"][[padded[at + n] for at in bounds for n in (0, 1)]].ravel()

    def node_vector(self, node):
        weights = self.weights
        if not isinstance(node, Join):
            inputs = [
                weights["source"][self.f(node)].mean(0),
                weights["target"][self.e(node)].sum(0) / max(len(node.words), 1),
                self.around(node.start, node.stop),
                weights["target"][_edges(self.e(node))].ravel(),
            ]
            return np.tanh(layer(weights, "leaf", np.concatenate(inputs)))
        children = np.concatenate([self.node_vector(part) for part in _in_source_order(node)])
        sums = layer(weights, "join", children).reshape(2, -1)
        if "split.weight" in weights:
            bounds = self.around(node.start, node.middle, node.stop)
            seam = weights["target"][
                [_edges(self.e(node.first))[1], _edges(self.e(node.second))[0]]
            ]
            sums += (weights["split.weight"] @ bounds).reshape(2, -1)
            sums += weights["seam.weight"] @ seam.ravel()
        return np.tanh(sums[int(node.inverted)])

    def recursive(self, source, steps, joins):
        total = np.zeros(3)
        for node in [*steps, *joins]:
            kind, pairs = 2, 0
            if isinstance(node, Join):
                kind = int(node.inverted)
                pairs = min(node.middle - node.start, 8) * min(node.stop - node.middle, 8)
            merit, mistakes, disorder = np.split(self.weights["output"], 3)[
                kind
            ] @ self.node_vector(node)
            total += merit, -np.exp(mistakes), -pairs / (1 + np.exp(-disorder))
        return total
