"""The entry points. They import torch and transformers late, so listing the options stays quick."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from decoder import Runtime, Settings, Text, UserError
from neural_features.pretrained.options import AlignerOptions, FeatureOptions
from smt import Predictions, SubModel, TrainingJob

if TYPE_CHECKING:
    from neural_features.pretrained.aligning.aligner import SavedAligner
    from neural_features.pretrained.translating.feature import PretrainedFeature


def _require_extra() -> None:
    if not find_spec("transformers"):
        raise UserError(
            "pretrained networks need transformers; "
            "in the toolkit's folder, run: pip install '.[pretrained]'"
        )


class Trainer:
    """A pretrained encoder-decoder or causal LM, which scores translations and suggests its own."""

    needs = ("source", "target")
    Options = FeatureOptions

    def __init__(self) -> None:
        _require_extra()

    @staticmethod
    def needs_corpus(options: FeatureOptions) -> bool:
        return options.fine_tune != "none"

    def train(self, job: TrainingJob, options: FeatureOptions) -> SubModel:
        from neural_features.pretrained.translating.training import train

        return train(job, options)


def load_feature(folder: Path, options: Mapping[str, Any], runtime: Runtime) -> "PretrainedFeature":
    _require_extra()
    from neural_features.pretrained.translating.feature import PretrainedFeature

    return PretrainedFeature(folder, options, runtime)


class Aligner:
    """The similarities of a pretrained multilingual encoder, with the HMM as a prior."""

    Options: ClassVar[type[Settings]] = AlignerOptions
    symmetrisation = "posterior"

    def __init__(self) -> None:
        _require_extra()
        # A corpus is aligned a run of pairs at a time, and the encoder should load only once.
        self._opened: dict[tuple[Path, AlignerOptions, Runtime], SavedAligner] = {}

    def train(self, job: TrainingJob, options: AlignerOptions) -> None:
        from neural_features.pretrained.aligning.training import train

        train(job, options)

    def align(
        self, source: Text, target: Text, options: AlignerOptions, folder: Path, runtime: Runtime
    ) -> Predictions:
        from neural_features.pretrained.aligning.aligner import SavedAligner

        if (key := (folder, options, runtime)) not in self._opened:
            self._opened = {key: SavedAligner(*key)}
        return self._opened[key].align(source, target)
