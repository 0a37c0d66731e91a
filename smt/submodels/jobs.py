"""What a plugin that trains is given, and the folder in which it may keep checkpoints."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from decoder.base.ragged import Array
from decoder.base.runtime import Runtime
from decoder.base.vocabulary import Text
from decoder.files.atomic import remove
from decoder.files.fingerprint import fingerprint
from decoder.files.scratch import claimed
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus
from smt.text.spelling import Speller

TrainingData = tuple[Text | None, Text, Links | None]


@dataclass(frozen=True, eq=False)
class TrainingJob:
    source: Text | None  # `source` and `links` are None unless the trainer's `needs` name them.
    target: Text
    links: Links | None
    folder: Path  # Empty; the trainer writes its files here.
    checkpoints: Path  # A folder that a rerun with the same data and options finds again.
    runtime: Runtime
    losses: list[float] = field(default_factory=list)  # Each epoch's held-out loss, for the report.
    speller: Speller = field(default_factory=Speller)  # Turns the tokens into ordinary text.
    # These are None unless the trainer's `further_files` names them, and the user gave them.
    weights: Array | None = None  # How often an epoch should see each pair.
    monolingual_source: Text | None = None
    monolingual_target: Text | None = None


def aligned_corpus(job: TrainingJob) -> AlignedCorpus:
    if job.source is None or job.links is None:
        raise ValueError("the trainer's `needs` must include 'source' and 'links'")
    return AlignedCorpus(job.source, job.target, job.links)


def checkpoints_beside(
    result: Path, data: TrainingData, *settings: object
) -> AbstractContextManager[Path]:
    return checkpoints_for(result, *settings, *contents_of(data))


def contents_of(data: TrainingData) -> list[object]:
    source, target, links = data
    texts = [text for text in (source, target) if text is not None]
    rows = [text.ids for text in texts] + ([links.source, links.target] if links else [])
    arrays = [array for ragged in rows for array in (ragged.values, ragged.offsets)]
    return [*(text.words for text in texts), *arrays]


def checkpoint_folder(result: Path, *inputs: object) -> Path:
    return result.with_name(f".checkpoints-{result.name}") / fingerprint(*inputs)[:16]


@contextmanager
def checkpoints_for(result: Path, *inputs: object, owner: Path | None = None) -> Iterator[Path]:
    """A hidden folder beside `result` for the checkpoints of these inputs.

    The folder is removed on success. After a failure it stays, so that the next run can resume.
    """
    folder = checkpoint_folder(result, *inputs)
    home = folder.parent
    with claimed(home, shown=owner or result):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            yield folder
        except BaseException:
            if not any(path.is_file() for path in home.rglob("*")):
                remove(home)
            raise
        remove(home)
