"""The benchmark corpora, and experiment files for them."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

LANGUAGES = {"multi30k": ("de", "en"), "europarl": ("fr", "en"), "tanaka": ("ja", "en")}


def shared_folder() -> Path:
    if "SMT_SHARED" not in os.environ:
        sys.exit("Set SMT_SHARED to the folder that holds data/ and reference/.")
    return Path(os.environ["SMT_SHARED"]).resolve()


@dataclass(frozen=True)
class Corpus:
    """Tokenised text in files named like `train.de`, compressed or not."""

    folder: Path
    languages: tuple[str, str]

    @classmethod
    def shared(cls, name: str) -> "Corpus":
        return cls(shared_folder() / "data" / name, LANGUAGES[name])

    def files(self, part: str) -> list[Path]:
        """The source file and the target file of `part`, such as `train`."""
        names = [f"{part}.{language}" for language in self.languages]
        matches = [sorted(self.folder.glob(f"{name}*")) for name in names]
        if not all(matches):
            sys.exit(f"{self.folder} lacks {' or '.join(names)}.")
        return [paths[0].resolve() for paths in matches]

    def write_experiment(self, work: Path, **settings: Any) -> Path:
        """A setting of None leaves its key out."""

        def sides(values: Any) -> dict[str, str]:
            return dict(zip(("source", "target"), map(str, values), strict=True))

        experiment = {
            "languages": sides(self.languages),
            "tokenizer": "none",
            "data": {part: sides(self.files(part)) for part in ("train", "dev", "test")},
            "output": "run",
            **settings,
        }
        experiment = {key: value for key, value in experiment.items() if value is not None}
        work.mkdir(parents=True, exist_ok=True)
        path = work / "experiment.yaml"
        path.write_text(yaml.safe_dump(experiment, sort_keys=False), encoding="utf-8")
        return path
