"""Steps that are run once for given inputs, and reused after that."""

import json
import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from decoder.files.atomic import remove, write_text
from decoder.files.fingerprint import fingerprint
from decoder.files.locks import restore_set_aside
from decoder.files.manifest import FileRecord
from decoder.files.replacing import Outgoing, keep_old, names_in, replace_folder

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Step:
    name: str
    key: str  # Stands for the step's output among the inputs of later steps.
    folder: Path
    seconds: float
    reused: bool
    result: Any


class Steps:
    """A step counts as finished only while its record exists and its files are as recorded."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.done: list[Step] = []

    def run(self, name: str, inputs: list[object], work: Callable[[Path], Any]) -> Step:
        """`work` fills the folder that it is given, and returns anything that JSON can hold."""
        key = fingerprint(version("hybrid-smt"), name, *inputs)
        folder, record_file = self._folder / name, self._folder / f"{name}.json"
        restore_set_aside(folder)
        record = _read_record(record_file)
        files = record.get("files", {})
        reused = record.get("key") == key and _intact(folder, files).keys() == files.keys()
        if reused:
            logger.info("%s: reused", name)
        else:
            logger.info("%s: started", name)
            draft = self._folder / f".unfinished-{name}"
            _empty(draft)
            started = time.perf_counter()
            result = work(draft)
            seconds = time.perf_counter() - started
            # The new record also lists the files that it replaces, in case a kill follows.
            earlier = _intact(folder, record.get("earlier", {})) | _intact(folder, files)
            altered = {name for name in files.keys() - earlier if (folder / name).is_file()}
            if not record and record_file.exists():
                keep_old(self._folder, [record_file.name], beside=folder)
            record = {"key": key, "seconds": seconds, "result": result}
            write_text(
                record_file, json.dumps(record | {"files": _records(draft), "earlier": earlier})
            )
            replace_folder(draft, folder, Outgoing(set(earlier), altered))
            remove(draft)
        self.done.append(Step(name, key, folder, record["seconds"], reused, record["result"]))
        return self.done[-1]

    def branch(self, name: str) -> "Steps":
        """Steps with the same names as these, kept apart in a subfolder."""
        return Steps(self._folder / name)

    def labelled(self) -> list[Step]:
        """The finished steps, with the name of their folder before their names."""
        return [replace(step, name=f"{self._folder.name}/{step.name}") for step in self.done]

    def finished(self, name: str) -> Step:
        return next(step for step in self.done if step.name == name)


def has_records(folder: Path) -> bool:
    """Whether steps have been run in the folder."""
    return any(map(_read_record, folder.glob("*.json")))


def _read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    is_record = isinstance(record, dict) and {"key", "seconds", "result", "files"} <= record.keys()
    return record if is_record else {}


def _records(folder: Path) -> dict[str, FileRecord]:
    files = (name for name in names_in(folder) if (folder / name).is_file())
    return {name: FileRecord.of(folder / name) for name in sorted(files)}


def _intact(folder: Path, files: dict[str, Any]) -> dict[str, Any]:
    """The entries of a record whose files are unchanged. The first release recorded only sizes."""

    def is_intact(path: Path, recorded: Any) -> bool:
        if isinstance(recorded, int):
            return path.is_file() and path.stat().st_size == recorded
        return not FileRecord(*recorded).fault_of(path)

    return {
        name: recorded for name, recorded in files.items() if is_intact(folder / name, recorded)
    }


def _empty(folder: Path) -> None:
    """Checkpoints are kept, since a checkpoint is only ever resumed with the same inputs."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        if not path.name.startswith(".checkpoints-"):
            remove(path)


def folders_in(options: Mapping[str, Any]) -> list[Path]:
    """The folders that a plugin's options name, whose contents are inputs of its step too."""
    paths = (Path(value) for value in options.values() if isinstance(value, str))
    return [path for path in paths if path.is_absolute() and path.is_dir()]
