"""Starting from a network of another language pair (Zoph et al. 2016; Nguyen and Chiang 2017).

The child takes the parent's layers, and the vectors of the subwords that both have.
"""

from collections.abc import Mapping
from pathlib import Path

from decoder import Array, UserError
from neural_features.common.stored import WEIGHTS_FILE
from neural_features.seq2seq.methods.seams import Initialiser
from neural_features.seq2seq.stored import read_files


class Parent(Initialiser):
    def initial(self, weights: Mapping[str, Array]) -> dict[str, Array]:
        folder = Path(str(self.options.parent))
        if not (folder / WEIGHTS_FILE).is_file():
            raise UserError(f"parent: {folder} is not a network from 'smt train seq2seq -o'")
        parent, subwords = read_files(folder)
        shapes = [
            {name: rows.shape for name, rows in network.items() if name.startswith("body.")}
            for network in (weights, parent)
        ]
        if shapes[0] != shapes[1]:
            raise UserError(
                f"parent: {folder} has another shape; give the same architecture, width and "
                "layers as its submodel.yaml has"
            )
        in_parent = {spelling: row for row, spelling in enumerate(subwords.spellings) if spelling}
        vectors = weights["vectors"].copy()
        for row, spelling in enumerate(self.subwords.spellings):
            if not spelling or spelling in in_parent:  # Reserved ids have no spelling.
                vectors[row] = parent["vectors"][in_parent.get(spelling, row)]
        return {"vectors": vectors} | {name: parent[name] for name in shapes[0]}
