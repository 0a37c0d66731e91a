"""A bidirectional encoder with attention (Bahdanau et al. 2015).

The decoder is the conditional GRU of Sennrich et al. (2017): s' = GRU(y, s), the context c is the
mean of the annotations h under softmax(v·tanh(W s' + U h)), and the new state is GRU(c, s').
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from neural_features.common.dropout import Dropout
from neural_features.seq2seq.architectures.body import Body, Layout, Places


class Recurrent(Body):
    """The memory holds each annotation h and its key U h, side by side.

    Any further decoder layers are plain GRUs above the conditional GRU.
    """

    reads_all_states = False

    def __init__(self, width: int, encoder: int, decoder: int, dropout: float):
        super().__init__()
        self.encoder = nn.GRU(width, width, encoder, batch_first=True, bidirectional=True)
        self.annotation = nn.Sequential(nn.Linear(2 * width, width), nn.LayerNorm(width))
        self.memory_width, self.state_width = 2 * width, decoder * width
        self.first_state = nn.Linear(width, self.state_width)
        self.key, self.query = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.energy = nn.Parameter(torch.randn(width) * width**-0.5)
        self.before, self.after = nn.GRUCell(width, width), nn.GRUCell(width, width)
        self.upper = nn.ModuleList(nn.GRUCell(width, width) for _ in range(decoder - 1))
        self.output = nn.Sequential(nn.Linear(3 * width, width), nn.Tanh(), nn.LayerNorm(width))
        self.dropout = Dropout(dropout)

    def encode(self, inputs: Tensor, source: Layout) -> Tensor:
        lengths = torch.from_numpy(source.sentences.lengths)
        packed = pack_padded_sequence(source.padded(inputs).values, lengths, True, False)
        # Under autocast, cuDNN would run the GRU in float16, in which small gradients vanish.
        with torch.autocast(inputs.device.type, enabled=False):
            states = self.encoder(packed.float())[0]
        both_directions = source.packed(pad_packed_sequence(states, batch_first=True)[0])
        annotations = self.dropout(self.annotation(both_directions) + inputs)
        return torch.cat([annotations, self.key(annotations)], 1)

    def decode(self, memory: Tensor, source: Layout, inputs: Tensor, target: Layout) -> Tensor:
        values, present = source.padded(memory)
        annotations, keys = (part.contiguous() for part in values.chunk(2, 2))
        state, steps = self._first(annotations, present), []
        for word_vectors in target.padded(inputs).values.unbind(1):
            readout, state = self._advance(annotations, keys, present, state, word_vectors)
            steps.append(readout)
        result: Tensor = self.output(self.dropout(target.packed(torch.stack(steps, 1))))
        return result

    def step(self, memory: Places, states: Places, inputs: Tensor) -> Tensor:
        values, present = memory.padded()
        (annotations, keys), (new_slots, latest) = values.chunk(2, 2), states.rows.T
        state, starts = states.matrix[latest], latest < 0
        state[starts] = self._first(annotations[starts], present[starts])
        readout, states.matrix[new_slots] = self._advance(annotations, keys, present, state, inputs)
        result: Tensor = self.output(readout)
        return result

    def _first(self, annotations: Tensor, present: Tensor) -> Tensor:
        mean = (annotations * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        return torch.tanh(self.first_state(mean))

    def _advance(
        self, annotations: Tensor, keys: Tensor, present: Tensor, state: Tensor, inputs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Take one decoder step. Return the input of the output layer, and the new state."""
        lowest, *upper = state.chunk(1 + len(self.upper), 1)
        halfway = _next_state(self.before, inputs, lowest)
        energies = torch.tanh(keys + self.query(halfway)[:, None]) @ self.energy
        shares = energies.masked_fill(~present, -torch.inf).softmax(1)
        context = (shares[..., None] * annotations).sum(1)
        layers = [_next_state(self.after, context, halfway)]
        for cell, layer_state in zip(self.upper, upper, strict=True):
            layers.append(_next_state(cell, self.dropout(layers[-1]), layer_state))
        return torch.cat([layers[-1], context, inputs], 1), torch.cat(layers, 1)


def _next_state(cell: nn.Module, inputs: Tensor, state: Tensor) -> Tensor:
    """Rounding builds up along a sentence, so the recurrence stays in float32."""
    with torch.autocast(inputs.device.type, enabled=False):
        next_state: Tensor = cell(inputs.float(), state.float())
    return next_state
