"""Building and using phrase-based translation systems.

The names in `__all__` are public; the modules behind them are not. Each loads on first use, so
that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decoder.base.errors import UserError
    from smt.alignment.aligning import align
    from smt.alignment.alignments import Alignment, Alignments
    from smt.alignment.inspecting import aer, draw
    from smt.alignment.mismatches import misaligned
    from smt.alignment.protocol import Aligner, Predictions
    from smt.alignment.word_aligner import WordAligner
    from smt.checking import check
    from smt.corpus.links import Links
    from smt.corpus.preparing import prepare
    from smt.display.progress_bars import progress
    from smt.documents.translating import translate
    from smt.extraction.extracting import extract
    from smt.lm.training import train_lm
    from smt.moses.exporting import export_moses
    from smt.moses.importing import import_moses
    from smt.phrase_tables.converting import convert
    from smt.phrase_tables.looking_up import phrases
    from smt.phrase_tables.pruning import prune
    from smt.pipeline.pivoting.joining import pivot
    from smt.pipeline.running import run
    from smt.pipeline.starting import init
    from smt.pipeline.systems.forced_derivations import forced_derivations
    from smt.pipeline.systems.jackknife import (
        ChartLists,
        ScoredLists,
        jackknifed_charts,
        jackknifed_lists,
        jackknifed_translations,
    )
    from smt.server.serving import serve
    from smt.submodels.adding import add
    from smt.submodels.description import SubModel
    from smt.submodels.jobs import TrainingJob
    from smt.submodels.training import Trainer, train
    from smt.text.spelling import Speller
    from smt.translating.evaluation import evaluate
    from smt.translating.explanation import Explanation
    from smt.translating.memory.commands import examples, forget, learn
    from smt.translating.memory.entries import Example, Forgotten, Match, Pair
    from smt.translating.results import Result
    from smt.translating.translator import Translation, Translator
    from smt.tuning.calibrating import calibrate
    from smt.tuning.tuning import tune

_MODULES = {
    "decoder.base.errors": ["UserError"],
    "smt.alignment.aligning": ["align"],
    "smt.alignment.alignments": ["Alignment", "Alignments"],
    "smt.alignment.inspecting": ["aer", "draw"],
    "smt.alignment.mismatches": ["misaligned"],
    "smt.alignment.protocol": ["Aligner", "Predictions"],
    "smt.alignment.word_aligner": ["WordAligner"],
    "smt.translating.evaluation": ["evaluate"],
    "smt.translating.explanation": ["Explanation"],
    "smt.documents.translating": ["translate"],
    "smt.extraction.extracting": ["extract"],
    "smt.submodels.jobs": ["TrainingJob"],
    "smt.checking": ["check"],
    "smt.corpus.links": ["Links"],
    "smt.lm.training": ["train_lm"],
    "smt.translating.memory.commands": ["examples", "forget", "learn"],
    "smt.translating.memory.entries": ["Example", "Forgotten", "Match", "Pair"],
    "smt.translating.results": ["Result"],
    "smt.moses.exporting": ["export_moses"],
    "smt.moses.importing": ["import_moses"],
    "smt.phrase_tables.converting": ["convert"],
    "smt.phrase_tables.looking_up": ["phrases"],
    "smt.phrase_tables.pruning": ["prune"],
    "smt.pipeline.pivoting.joining": ["pivot"],
    "smt.pipeline.running": ["run"],
    "smt.pipeline.starting": ["init"],
    "smt.display.progress_bars": ["progress"],
    "smt.pipeline.systems.forced_derivations": ["forced_derivations"],
    "smt.pipeline.systems.jackknife": [
        "ChartLists",
        "ScoredLists",
        "jackknifed_charts",
        "jackknifed_lists",
        "jackknifed_translations",
    ],
    "smt.server.serving": ["serve"],
    "smt.submodels.adding": ["add"],
    "smt.submodels.description": ["SubModel"],
    "smt.corpus.preparing": ["prepare"],
    "smt.submodels.training": ["Trainer", "train"],
    "smt.text.spelling": ["Speller"],
    "smt.translating.translator": ["Translation", "Translator"],
    "smt.tuning.calibrating": ["calibrate"],
    "smt.tuning.tuning": ["tune"],
}

__all__ = [
    "Aligner",
    "Alignment",
    "Alignments",
    "ChartLists",
    "Example",
    "Explanation",
    "Forgotten",
    "Links",
    "Match",
    "Pair",
    "Predictions",
    "Result",
    "ScoredLists",
    "Speller",
    "SubModel",
    "Trainer",
    "TrainingJob",
    "Translation",
    "Translator",
    "UserError",
    "WordAligner",
    "add",
    "aer",
    "align",
    "calibrate",
    "check",
    "convert",
    "draw",
    "evaluate",
    "examples",
    "export_moses",
    "extract",
    "forced_derivations",
    "forget",
    "import_moses",
    "init",
    "jackknifed_charts",
    "jackknifed_lists",
    "jackknifed_translations",
    "learn",
    "misaligned",
    "phrases",
    "pivot",
    "prepare",
    "progress",
    "prune",
    "run",
    "serve",
    "train",
    "train_lm",
    "translate",
    "tune",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'smt' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
