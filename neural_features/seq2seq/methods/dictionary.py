"""The commonest translation of each short phrase."""

from collections import Counter

from neural_features.seq2seq.methods.word_pairs import WordPairs

Words = tuple[str, ...]


def best_translations(pairs: WordPairs, least_count: int = 1) -> dict[Words, Words]:
    source, target = (
        [text.words[word] for word in text.ids.values.tolist()]
        for text in (pairs.source, pairs.target)
    )
    counts = Counter(
        (tuple(source[start:stop]), tuple(target[target_start:target_stop]))
        for _, start, stop, target_start, target_stop in zip(*pairs.phrases, strict=True)
    )
    return dict(pair for pair, count in reversed(counts.most_common()) if count >= least_count)
