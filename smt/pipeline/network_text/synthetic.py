"""Pairs that a phrase-based system makes from monolingual text.

Target text is back-translated (Sennrich et al. 2016), and source text is translated forwards
(Zhang and Zong 2016). In later rounds each direction learns from the other (Hoang et al. 2018).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from decoder.base.runtime import Runtime
from decoder.files.atomic import write_lines
from decoder.files.lines import stream_lines
from decoder.files.scratch import scratch_folder
from decoder.model.folder import Model
from decoder.search.decoder import Decoder
from smt.corpus.links import Links
from smt.corpus.parallel_text import AlignedCorpus
from smt.display.progress_bars import tracked
from smt.pipeline.experiment import Experiment
from smt.pipeline.systems.building import CorpusOnDisk, SystemSettings, build_in_scratch
from smt.sharding.replicas import Replicas
from smt.tuning.tuning import tune_model

SOURCE, TARGET = 0, 1
Sides = Sequence[Sequence[str]]  # Tokenised source lines, and then target lines.


class Synthetic(NamedTuple):
    source: Sequence[str] = ()
    target: Sequence[str] = ()


@dataclass(frozen=True)
class Synthesiser:
    corpus: tuple[Path, Path, Path]  # The source, the target and the links.
    dev: Sides
    monolingual: Sides
    settings: Experiment
    runtime: Runtime

    def pairs(self) -> tuple[Synthetic, Synthetic]:
        """The back-translations, and the forward translations."""
        back_translation, backward, forward = (
            self.settings.back_translation,
            Synthetic(),
            Synthetic(),
        )
        for done in range(back_translation.rounds if back_translation else 0):
            if done:
                forward = self._translated(SOURCE, backward)
            backward = self._translated(TARGET, forward)
        if not self.settings.self_training:
            return backward, Synthetic()
        return backward, forward if forward.source else self._translated(SOURCE, Synthetic())

    def _translated(self, side: int, more: Synthetic) -> Synthetic:
        """Translate one side's text, with a system that also learns from `more` pairs."""
        lines, runtime = self.monolingual[side], self.runtime
        with scratch_folder(runtime.temp_dir) as scratch:
            model = self._system(side, more, scratch)
            replicas = Replicas(partial(Decoder, model, threads=1), model, runtime.cluster)
            sentences = [line.split() for line in lines]
            found = replicas.map(_best, Decoder(model, threads=runtime.threads), sentences)
            made = [" ".join(words) for words in tracked("Translating", found, len(lines))]
        return Synthetic(lines, made) if side == SOURCE else Synthetic(made, lines)

    def _system(self, side: int, more: Synthetic, folder: Path) -> Path:
        """Build and tune a system from the language of `side`."""
        settings, order = self.settings, (side, 1 - side)
        source, target, lm_text, links = (folder / name for name in ("f", "e", "lm.txt", "links"))
        for path, of_side in zip((source, target), order, strict=True):
            write_lines(path, chain(stream_lines(self.corpus[of_side]), more[of_side]))
        write_lines(lm_text, chain(stream_lines(self.corpus[1 - side]), self.monolingual[1 - side]))
        if not more.source:
            known = AlignedCorpus.read(*self.corpus, "utf-8").links
            ends = known.source, known.target
            write_lines(links, Links(ends[side], ends[1 - side]).lines())
        corpus = CorpusOnDisk(source, target, lm_text, None if more.source else links)
        parts = SystemSettings(phrases=settings.phrases, lm=settings.lm)
        model = build_in_scratch(corpus, parts, self.runtime, folder)
        Model(model).update(lambda config: config.changed(search=settings.search_settings))
        dev_files = [folder / "dev.f", folder / "dev.e"]
        for path, of_side in zip(dev_files, order, strict=True):
            write_lines(path, self.dev[of_side])
        tune_model(model, dev_files, settings.tuning.without_network(), self.runtime, folder)
        return model


def _best(decoder: Decoder, sentences: Sequence[list[str]]) -> Iterator[list[str]]:
    for lists in decoder.batches(sentences):
        yield from lists.target().sentences()
