"""An encoder-decoder's scores for one whole sentence at a time, as in training."""

from decoder import Ragged, Runtime, Text
from neural_features.common.word_ids import END, MASKED
from neural_features.seq2seq import stored
from neural_features.seq2seq.methods.catalogue import Methods
from neural_features.seq2seq.methods.encoding import Direction
from neural_features.seq2seq.runners.on_gpu import restored
from smt.submodels.description import describe


class Seq2seq:
    def __init__(self, folder):
        files = stored.load(folder, describe(folder).options)
        self.methods, self.subwords = Methods.of_stored(files, Runtime(1)), files.subwords
        self.network, self.options = restored(files, self.methods), files.options

    def ids(self, words):
        return self.subwords.encode(Text.of([words])).values.tolist()

    def source_ids(self, words):
        return self.methods.encode_source(Text.of([words])).values.tolist()

    def log_probability(self, source, target, reverse=False):
        """`source` and `target` are lists of subword ids."""
        rows = [Ragged.of([[*ids, END]]) for ids in (source, target)]
        return -float(self.network(Direction(*rows), reverse)) * (len(target) + 1)

    def __call__(self, source, steps):
        target = [word for step in steps for word in step.words]
        improvised = sum(max(len(step.words), 1) for step in steps if step.improvised)
        if self.options.direction == "right-to-left":
            source, target, improvised = source[::-1], target[::-1], 0
        if self.options.predict == "source":
            source, target, improvised = target, source, 0
        given, source, target = self.source_ids(source), self.ids(source), self.ids(target)
        unknown = sum(not MASKED < subword < self.subwords.predicted for subword in target)
        scores = [self.log_probability(given, target), unknown, improvised]
        if self.options.scored_directions > 1:
            scores.append(self.log_probability(target, source, reverse=True))
        return scores

    def beam_search(self, words, beam):
        """Return the translations as (total, subword ids), best first."""
        source, live, finished = self.source_ids(words), [(0.0, [])], []
        while live:
            candidates = []
            for total, ids in live:
                pair = Direction(Ragged.of([[*source, END]]), Ragged.of([[*ids, END]]))
                scores = self.network.distributions(pair)[-1].tolist()
                at_limit = len(ids) + 1 == 3 * (len(source) + 1) + 10
                permitted = [END] * bool(ids) + [*range(MASKED + 1, len(scores))] * (not at_limit)
                candidates += [(total + scores[subword], [*ids, subword]) for subword in permitted]
            best = sorted(candidates, reverse=True)[: beam - len(finished)]
            finished += [(total / len(ids), ids[:-1]) for total, ids in best if ids[-1] == END]
            live = [(total, ids) for total, ids in best if ids[-1] != END]
        return sorted(finished, reverse=True)
