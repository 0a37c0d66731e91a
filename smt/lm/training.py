"""Estimating an n-gram LM from text."""

import logging
from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from decoder.base.runtime import Runtime, thread_count
from decoder.base.vocabulary import Text
from decoder.files.atomic import check_same_kind, check_writable, writing
from decoder.files.lines import StrPath
from decoder.files.settings import Settings
from decoder.model.folder import Model
from decoder.model.ngram import NgramModel
from decoder.model.storage import Storage, is_exact
from smt.corpus.parallel_text import as_paths, read_monolingual
from smt.lm.arpa import arpa_blocks
from smt.lm.kneser_ney import Estimate
from smt.sharding.off_heap import off_heap
from smt.sharding.resources import Size, with_resources
from smt.sharding.workers import workers_for
from smt.submodels.adding import describe_ngrams, join
from smt.submodels.training import check_destinations

logger = logging.getLogger(__name__)

# Bytes that stay in memory for each token: the bucket of the commonest word cannot be cut.
_HELD_BYTES = 8


class LmSettings(Settings):
    order: int = Field(default=5, ge=1, le=64)
    prune: list[int] = Field(default=[0], min_length=1)
    storage: Storage = "auto"

    @field_validator("prune", mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return str(value).replace(",", " ").split() if isinstance(value, str | int) else value

    @model_validator(mode="after")
    def _keeps_contexts(self) -> Self:
        if self.prune[0] or self.prune != sorted(self.prune) or len(self.prune) > self.order:
            raise ValueError(
                "prune takes at most a count for each order, which start at 0 and never fall, "
                "as in 0,0,1"
            )
        return self

    @property
    def thresholds(self) -> list[int]:
        return (self.prune + self.prune[-1:] * self.order)[: self.order]


def train_lm(
    text: StrPath | Sequence[StrPath],
    output: StrPath | None = None,
    *,
    order: int | None = None,
    prune: Sequence[int] | str | None = None,
    storage: Storage | None = None,
    model: StrPath | None = None,
    name: str | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    memory: Size | None = None,
    temp_dir: StrPath | None = None,
    cluster: str | None = None,
) -> None:
    """Estimate from tokenised text; write ARPA to `output`, add the LM to `model`, or both."""
    settings = LmSettings().changed(order=order, prune=prune, storage=storage)
    receiver, paths = check_destinations(output, model), as_paths(text)
    check_writable([output], inputs=paths)
    check_same_kind(output, r"\s*\\data\\", "an ARPA model")
    beside = receiver.folder / "lm" if receiver else str(output)
    runtime = with_resources(Runtime(thread_count(threads)), beside, memory, temp_dir, cluster)
    with off_heap(runtime):
        sentences = read_monolingual(paths, encoding)
        count = write_lm(sentences, settings, runtime, receiver, name, output)
    logger.info("Estimated %s n-grams", f"{count:,}")


def write_lm(
    text: Text,
    settings: LmSettings,
    runtime: Runtime,
    model: Model | None,
    name: str | None = None,
    arpa: StrPath | None = None,
) -> int:
    """Estimate an LM, write it to `arpa` or add it to `model`, and return its n-gram count."""
    with workers_for(runtime, _HELD_BYTES * len(text.ids.values)) as workers:
        estimate, folder = Estimate(text, settings.thresholds, workers), workers.folder / "lm"
        if arpa:
            estimate.write(workers.folder / "exact", exact=True)
            lm = NgramModel.open(workers.folder / "exact")
            with writing(arpa) as stream:
                for block in arpa_blocks(lm, threads=runtime.threads):
                    stream.write(block)
        if model:
            estimate.write(folder, exact=is_exact(settings.storage, estimate.ngram_count))
            describe_ngrams(folder)
            join(model, folder, name)
    return estimate.ngram_count
