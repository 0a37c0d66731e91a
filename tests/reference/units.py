"""Minimum translation units, found by following links one at a time."""


def units(source, target, links):
    """Each unit is spelt as its source words, a tab and its target words."""
    groups = []
    for j in range(len(target)):
        if any(j in targets for _, targets in groups):
            continue
        sources, targets = set(), {j}
        for _ in links:
            sources |= {i for i, k in links if k in targets}
            targets |= {k for i, k in links if i in sources}
        groups.append((sources, targets))
    linked, ordered = {i for i, _ in links}, []

    def unlinked_after(leaders):
        for i in sorted(set(range(len(source))) - linked):
            if max((k for k in linked if k < i), default=None) in leaders:
                yield {i}, set()

    ordered += unlinked_after({None})
    for group in groups:
        ordered += [group, *unlinked_after(group[0])]
    return [
        " ".join(source[i] for i in sorted(sources))
        + "\t"
        + " ".join(target[j] for j in sorted(targets))
        for sources, targets in ordered
    ]
