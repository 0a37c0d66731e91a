"""Training sub-models through the plugins of the entry-point group `hybrid_smt.trainers`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Protocol

from decoder.base.errors import UserError
from decoder.base.plugins import load_plugin
from decoder.base.runtime import Device, Runtime, is_follower, thread_count
from decoder.base.vocabulary import Text
from decoder.features.preordering import parser_of
from decoder.files.atomic import check_replaceable, writing_folder
from decoder.files.lines import StrPath
from decoder.files.scratch import scratch_folder
from decoder.files.settings import Settings
from decoder.model.config import Mode
from decoder.model.folder import Model
from decoder.model.ownership import paths_in
from smt.corpus import preparing
from smt.corpus.parallel_text import AlignedCorpus, as_paths, read_monolingual, read_usable
from smt.preordering.permuting import best_order, permuted_links, permuted_text
from smt.sharding.resources import with_resources
from smt.submodels.adding import join
from smt.submodels.description import DESCRIPTION_FILE, SubModel
from smt.submodels.further_files import further_files, read_further
from smt.submodels.jobs import (
    TrainingData,
    TrainingJob,
    checkpoint_folder,
    checkpoints_for,
    contents_of,
)
from smt.text.spelling import Speller


class Trainer(Protocol):
    """A trainer is constructed with no arguments. `train` gets an instance of its `Options`.

    The optional method `needs_corpus(options)` may say that these options need no text at all.
    The optional method `further_files(options)` names those of `train`'s arguments `weights`,
    `monolingual_source` and `monolingual_target` that the trainer uses.
    """

    Options: ClassVar[type[Settings]]
    needs: ClassVar[Sequence[str]]  # Which of "source", "target" and "links" it trains on.

    def train(self, job: TrainingJob, options: Any) -> SubModel: ...


def train(
    kind: str,
    *,
    source: StrPath | None = None,
    target: StrPath | Sequence[StrPath] | None = None,
    links: StrPath | None = None,
    weights: StrPath | None = None,
    monolingual_source: StrPath | None = None,
    monolingual_target: StrPath | None = None,
    output: StrPath | None = None,
    model: StrPath | None = None,
    prepared: StrPath | None = None,
    preordered: bool = False,
    name: str | None = None,
    mode: Mode | None = None,
    options: Mapping[str, Any] | None = None,
    encoding: str = "utf-8",
    threads: int | None = None,
    device: Device = "auto",
    seed: int = 1,
    temp_dir: StrPath | None = None,
) -> None:
    """Train on tokenised text; write the sub-model to `output`, add it to `model`, or both.

    `prepared` is the folder of `smt prepare` that the tokens come from. By default, they are taken
    to be tokens of `model`. If `model` preorders, a trainer that needs links gets the source in the
    model's order; `preordered` says that the files are in that order already.
    """
    trainer: Trainer = load_plugin("trainer", kind)()
    chosen = trainer.Options.parse(options or {})
    SubModel.parse({"type": kind, "weights": [0], "name": name, "mode": mode})
    receiver, targets = check_destinations(output, model), as_paths(target) if target else []
    named = {
        "weights": weights,
        "monolingual_source": monolingual_source,
        "monolingual_target": monolingual_target,
    }
    given = {name: path for name, path in named.items() if path}
    if output:
        _check_outside_models(Path(output))
        check_replaceable(
            output, DESCRIPTION_FILE, [source, *targets, links, model, *given.values()]
        )
    data: TrainingData = None, Text.of([]), None
    if not hasattr(trainer, "needs_corpus") or trainer.needs_corpus(chosen):
        data = _read(kind, trainer.needs, source, targets, links, encoding)
    words, translations, word_links = data
    if not preordered and receiver and words and word_links and (parser := parser_of(receiver)):
        order = best_order(parser, words, thread_count(threads))
        data = permuted_text(words, order), translations, permuted_links(word_links, order)
        preordered = True
    further = read_further(kind, further_files(trainer, chosen), given, len(translations), encoding)
    further["speller"] = _speller(prepared, receiver)

    home = Path(output).resolve() if output else Path(str(model), name or kind)
    runtime = with_resources(Runtime(thread_count(threads), device, seed), home, temp_dir=temp_dir)
    inputs = (
        kind,
        chosen.model_dump(mode="json"),
        seed,
        *contents_of(data),
        *map(Path, given.values()),
    )
    if is_follower():
        # When several processes train together, only the leader keeps the result.
        with scratch_folder(runtime.temp_dir) as unused:
            checkpoints = checkpoint_folder(home, *inputs)
            trainer.train(TrainingJob(*data, unused, checkpoints, runtime, **further), chosen)
        return
    with checkpoints_for(home, *inputs) as checkpoints, scratch_folder(runtime.temp_dir) as scratch:
        folder = Path(output or scratch / kind)
        with writing_folder(folder, DESCRIPTION_FILE) as draft:
            job = TrainingJob(*data, draft, checkpoints, runtime, **further)
            submodel, losses = trainer.train(job, chosen), [round(loss, 4) for loss in job.losses]
            submodel = submodel.changed(
                name=name or submodel.name or kind,
                mode=mode,
                preordered=preordered or None,
                losses=losses or None,
            )
            submodel.save(draft / DESCRIPTION_FILE)
        if receiver:
            join(receiver, folder, runtime=runtime)


def check_destinations(output: StrPath | None, model: StrPath | None) -> Model | None:
    if not output and not model:
        raise UserError("the result would go nowhere; give -o, --model or both")
    return Model(model) if model else None


def _speller(prepared: StrPath | None, model: Model | None) -> Speller:
    if prepared:
        tokenizer = preparing.describe(Path(prepared)).tokenizer
        return Speller(tokenizer, Path(prepared, preparing.TEXT_FOLDER))
    if model and (text := model.config.text).tokenizer != "none":
        return Speller(text.tokenizer, model.folder / (text.path or preparing.TEXT_FOLDER))
    return Speller()


def _check_outside_models(output: Path) -> None:
    real = output.resolve()
    if real.name in paths_in(real.parent):
        raise UserError(
            f"{output} is a part of the model {real.parent}; leave out -o, and replace the part "
            f"with --model {real.parent}"
        )


def _read(
    kind: str,
    needs: Sequence[str],
    source: StrPath | None,
    targets: list[StrPath],
    links: StrPath | None,
    encoding: str,
) -> TrainingData:
    def required(flag: str, path: StrPath | None) -> StrPath:
        if path is None:
            raise UserError(f"training {kind} needs --{flag}")
        return path

    target = required("target", targets[0] if targets else None)
    if len(targets) > 1 and {"source", "links"} & set(needs):
        raise UserError(f"{kind} trains on sentence pairs, so it takes only one --target")
    if "links" in needs:
        corpus = AlignedCorpus.read(
            required("source", source), target, required("links", links), encoding
        )
        return corpus.source, corpus.target, corpus.links
    if "source" in needs:
        return *read_usable(required("source", source), target, encoding), None
    return None, read_monolingual(targets, encoding), None
