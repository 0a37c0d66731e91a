"""Every derivation that a chart search may find, and the tree of a derivation."""

from typing import NamedTuple

from reference import search


class Join(NamedTuple):
    first: object  # A step or a join.
    second: object

    @property
    def start(self):
        return min(self.first.start, self.second.start)

    @property
    def middle(self):
        return max(self.first.start, self.second.start)

    @property
    def stop(self):
        return max(self.first.stop, self.second.stop)

    @property
    def inverted(self):
        return self.second.start < self.first.start

    @property
    def words(self):
        return (*self.first.words, *self.second.words)


def _is_gapless(steps):
    width = max(step.stop for step in steps) - min(step.start for step in steps)
    return width == sum(step.stop - step.start for step in steps)


def tree_of(steps):
    """The tree whose every join has the shortest second part. None if the order has no tree."""
    if len(steps) == 1:
        return steps[0]
    for cut in range(len(steps) - 1, 0, -1):
        if _is_gapless(steps[:cut]) and _is_gapless(steps[cut:]):
            parts = tree_of(steps[:cut]), tree_of(steps[cut:])
            return Join(*parts) if all(parts) else None
    return None


def joins_of(tree):
    if not isinstance(tree, Join):
        return []
    return [*joins_of(tree.first), *joins_of(tree.second), tree]


def derivations(system, source, span_limit, candidates=None):
    """`system` must have no distortion limit."""
    for steps in search.derivations(system, source, candidates):
        tree = tree_of(steps)
        inverted = [join for join in joins_of(tree) if join.inverted]
        if tree and all(join.stop - join.start <= span_limit for join in inverted):
            yield steps
