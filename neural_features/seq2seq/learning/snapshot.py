"""A network in training, as it translates at one moment."""

from pathlib import Path

import numpy as np

from decoder import Ragged, Text
from neural_features.common.packed_layers import PackedLayers
from neural_features.seq2seq.decoding.beam import Finished, beam_search
from neural_features.seq2seq.decoding.states import States
from neural_features.seq2seq.network import Network
from neural_features.seq2seq.options import Options
from neural_features.seq2seq.runners import on_cpu


class Snapshot:
    """Runs a copy of the weights in the native kernels, wherever the network itself is."""

    def __init__(self, network: Network, options: Options, folder: Path) -> None:
        weights = {name: rows.cpu().numpy().copy() for name, rows in network.state_dict().items()}
        layers, self._subwords = PackedLayers(folder, weights, options.precision), network.subwords
        self._runners = on_cpu.runners_of(layers, network.subwords, options, network.methods)
        self._normalisation = options.length_normalisation

    def search(self, given: Ragged, beam: int, reverse: bool = False) -> list[list[Finished]]:
        runner, found = self._runners[reverse], []
        size = max(runner.rows_at_once // beam, 1)
        for first in range(0, len(given), size):
            part = given.take(np.arange(first, min(first + size, len(given))))
            found += beam_search(States(runner, part), beam, self._normalisation)
        return found

    def translate(self, text: Text, reverse: bool) -> Text:
        found = self.search(self._subwords.encode(text), 1, reverse)
        return Text.of(self._subwords.words(best.subwords) for best, *_ in found)
