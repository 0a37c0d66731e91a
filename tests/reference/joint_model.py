"""The joint model's score of a derivation, a word at a time, through the torch network."""

import torch
from safetensors.torch import load_file

from neural_features.nnjm.network import JointNetwork
from neural_features.word_ids import END, START, UNKNOWN, WordIds


def affiliation(position, target_length, source_length, links):
    if not links:
        return int((position + 0.5) * source_length / target_length)
    nearest = min({j for _, j in links}, key=lambda j: (abs(j - position), -j))
    sources = sorted(i for i, j in links if j == nearest)
    return sources[(len(sources) - 1) // 2]


class JointModel:
    def __init__(self, folder, options):
        self.options = options
        self.source_ids = WordIds.open(folder / "source-words.json")._ids
        self.target_ids = WordIds.open(folder / "target-words.json")._ids
        weights = load_file(folder / "network.safetensors")
        counts = torch.ones(len(weights["output.bias"]))
        self.network = JointNetwork(len(weights["source_embedding.weight"]), counts, options).eval()
        self.network.load_state_dict(weights)
        self.cache = {}

    def scores_of_all_words(self, window, history):
        if (window, history) not in self.cache:
            with torch.no_grad():
                hidden = self.network.hidden(torch.tensor([window]), torch.tensor([history]))
                self.cache[window, history] = self.network.output(hidden)[0].tolist()
        return self.cache[window, history]

    def __call__(self, source, steps):
        side = self.options.window
        padded = (
            [START] * side + [self.source_ids.get(w, UNKNOWN) for w in source] + [END] * (side + 1)
        )
        words = [
            (
                self.target_ids.get(word, UNKNOWN),
                step.start + affiliation(at, len(step.words), step.stop - step.start, step.links),
            )
            for step in steps
            for at, word in enumerate(step.words)
        ]
        history, score = (START,) * self.options.history, 0.0
        for word, position in [*words, (END, len(source))]:
            window = tuple(padded[position : position + 2 * side + 1])
            score += self.scores_of_all_words(window, history)[word]
            history = (*history[1:], word)
        return [score, sum(word == UNKNOWN for word, _ in words)]
