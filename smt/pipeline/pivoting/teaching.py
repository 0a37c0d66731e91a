"""Teaching a source-target network with a pivot-target system (Chen et al. 2017).

A source sentence and its pivot translation should have the same target translations. The network
therefore learns the teacher's best translation of the pivot side, which is the paper's
sentence-level teaching.
"""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from decoder.base.runtime import Runtime
from decoder.files.atomic import write_lines
from decoder.files.scratch import scratch_folder
from decoder.model.folder import Model
from smt.corpus.formats.pairs import Pairs
from smt.submodels.training import train
from smt.text.processing import SIDES, TextProcessor
from smt.translating.translator import Translator

logger = logging.getLogger(__name__)

NETWORK = "seq2seq"


def teach_network(
    model: Model,
    teacher: Path,
    lessons: Pairs,
    direct: Pairs | None,
    options: Mapping[str, Any] | None,
    runtime: Runtime,
) -> None:
    """`lessons` are source-pivot pairs. The network also learns from the `direct` pairs."""
    logger.info("Translating the pivot side of %s pairs", f"{len(lessons.sides[1]):,}")
    translator = Translator(teacher, threads=runtime.threads, device=runtime.device)
    pairs = list(zip(lessons.sides[0], translator.translate(lessons.sides[1]), strict=True))
    pairs += zip(*direct.sides[:2], strict=True) if direct else ()
    text = TextProcessor.of_model(model)
    tokens = [text.split_pair(*pair) for pair in pairs]
    with scratch_folder(runtime.temp_dir) as scratch:
        for side, name in enumerate(SIDES):
            write_lines(scratch / name, (" ".join(pair[side]) for pair in tokens))
        train(
            NETWORK,
            source=scratch / "source",
            target=scratch / "target",
            model=model.folder,
            mode="rescore",
            options=options,
            threads=runtime.threads,
            device=runtime.device,
            seed=runtime.seed,
        )
    logger.warning("Now run 'smt tune': until then, a weak network makes the model much worse")
