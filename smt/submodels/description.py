"""`submodel.yaml`, which makes a folder a portable sub-model."""

from pathlib import Path
from typing import Any

from pydantic import Field

from decoder.base.errors import UserError
from decoder.files.settings import Settings
from decoder.files.yaml_file import YamlFile
from decoder.model.config import FeatureName, Mode

DESCRIPTION_FILE, _VERSION = "submodel.yaml", 1


class SubModel(Settings):
    """The description of a trained sub-model, which its `submodel.yaml` holds."""

    format: int = _VERSION
    type: str  # The name of the feature's entry point.
    weights: list[float] = Field(min_length=1)  # The starting weights; an n-gram LM's is 0.1.
    name: FeatureName | None = None
    mode: Mode | None = None
    options: dict[str, Any] | None = None  # Handed to the feature when it is loaded.
    preordered: bool | None = None  # `smt train` sets this if the source text was preordered.
    losses: list[float] | None = None  # The held-out loss after each epoch of training.


_READERS = {1: SubModel.parse}


def describe(folder: Path) -> SubModel:
    if not (folder / DESCRIPTION_FILE).is_file():
        raise UserError(f"{folder} is not a sub-model; make one with 'smt train KIND -o FOLDER'")
    return YamlFile(folder / DESCRIPTION_FILE).parse(_READERS)
