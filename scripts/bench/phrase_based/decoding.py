"""The speed and model score of each decoder at several beam sizes, on one Moses system."""

import re
import shutil
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import smt
from decoder.files.atomic import write_lines, write_text
from decoder.files.lines import read_lines
from decoder.model.config import SearchSettings
from scripts.bench.measure import SMT, Cost, measure, word_count
from scripts.bench.settings import Settings
from scripts.bench.table import Table
from scripts.corpora import Corpus, shared_folder

_DEFAULT_BEAM = SearchSettings().beam
_BEAMS = (10, 30, 45, _DEFAULT_BEAM, 200)
_POP_LIMITS = (100, 400, 1000)
# Short runs vary the most, so a decoder is run again until its runs add up to enough seconds.
_LEAST_RUNS, _MOST_RUNS, _ENOUGH_SECONDS = 2, 20, 15
# The reference scores in best.tsv.gz are rounded to six digits.
_TOLERANCE = 0.001


@dataclass
class _Entrant:
    decoder: str
    beam: int
    threads: int
    command: Sequence[object]
    # The model score of each line. A peer starts with none, and prints them with its translations.
    scores: list[float]
    loading: list[Cost] = field(default_factory=list)
    runs: list[Cost] = field(default_factory=list)


class _Contest:
    def __init__(self, name: str, work: Path) -> None:
        """Copy the reference Moses system of a corpus into `work`, and import it."""
        self._work = work
        corpus, reference = Corpus.shared(name), shared_folder() / "reference" / name
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(reference, work, copy_function=shutil.copyfile)
        work.chmod(0o755)
        if not (work / "lm.arpa.gz").exists():
            smt.train_lm(corpus.files("train")[1], work / "lm.arpa.gz")
        smt.import_moses(work / "moses.ini", work / "model")
        source = read_lines(corpus.files("test")[0])
        write_lines(work / "source", source)
        write_lines(work / "nothing", [""])
        self._words = word_count(source)
        self._best = [float(line.split("\t")[0]) for line in read_lines(work / "best.tsv.gz")]

    def rows(self, moses: Path | None) -> list[list[str]]:
        """A machine's speed drifts, so the decoders take turns, and their fastest runs count."""
        entrants = [*self._hybrid_smt(), *(self._peers(moses) if moses else [])]
        for turn in range(_MOST_RUNS):
            for entrant in entrants:
                if turn < _LEAST_RUNS or sum(run.seconds for run in entrant.runs) < _ENOUGH_SECONDS:
                    entrant.loading.append(self._decode(entrant.command, "nothing"))
                    entrant.runs.append(self._decode(entrant.command, "source"))
                    entrant.scores = entrant.scores or [
                        float(line.split()[0]) for line in read_lines(self._work / "output")
                    ]
        return list(map(self._row, entrants))

    def _decode(self, command: Sequence[object], text: str) -> Cost:
        return measure(command, self._work, self._work / text, self._work / "output")

    def _hybrid_smt(self) -> Iterator[_Entrant]:
        for beam, threads in [*((beam, 1) for beam in _BEAMS), (_DEFAULT_BEAM, 2)]:
            command = [*SMT, "decode", "model", "--beam", beam, "--threads", threads]
            self._decode([*command, "--nbest", 1], "source")
            scores = [float(line.split("|||")[-1]) for line in read_lines(self._work / "output")]
            yield _Entrant("hybrid-smt", beam, threads, command, scores)

    def _peers(self, moses: Path) -> Iterator[_Entrant]:
        self._binarise(moses / "bin")
        for name, ini, limits in (
            ("Moses2", "moses2.ini", _POP_LIMITS),
            ("Moses", "moses1.ini", [400]),
        ):
            program = moses / "bin" / name.lower()
            for limit in limits if program.exists() else ():
                search = (
                    f"-search-algorithm 1 -cube-pruning-pop-limit {limit} -s {limit} -threads 1"
                )
                command = [program, "-f", ini, *search.split(), "-v", 0, "-output-hypo-score"]
                yield _Entrant(name, limit, 1, command, [])

    def _row(self, entrant: _Entrant) -> list[str]:
        fastest_run = min(cost.seconds for cost in entrant.runs)
        fastest_load = min(cost.seconds for cost in entrant.loading)
        pairs = zip(entrant.scores, self._best, strict=True)
        share_at_best = statistics.fmean(score >= best - _TOLERANCE for score, best in pairs)
        return [
            entrant.decoder,
            f"{entrant.beam:,}",
            str(entrant.threads),
            f"{self._words / (fastest_run - fastest_load):,.0f}",
            f"{statistics.fmean(entrant.scores):.4f}",
            f"{share_at_best:.1%}",
            f"{max(cost.megabytes for cost in entrant.runs):,.0f}",
        ]

    def _binarise(self, programs: Path) -> None:
        """Give the peers their fastest formats: a probing LM, and for Moses2 a probing table."""
        work = self._work
        measure([programs / "build_binary", "lm.arpa.gz", "lm.binary"], work)
        ini = (work / "moses.ini").read_text().replace("lm.arpa.gz", "lm.binary")
        write_text(work / "moses1.ini", ini)
        reordering = dict(
            line.rsplit(" ||| ", 1) for line in read_lines(work / "reordering-table.gz")
        )
        write_lines(
            work / "joined-table",
            (
                f"{line} {{{{LexRO {reordering[' ||| '.join(line.split(' ||| ')[:2])]}}}}}"
                for line in read_lines(work / "phrase-table.gz")
            ),
        )
        options = "--num-lex-scores 6 --log-prob --input-pt joined-table --output-dir probing"
        measure([programs / "CreateProbingPT", *options.split()], work)
        ini = ini.replace("PhraseDictionaryMemory", "ProbingPT").replace(
            "phrase-table.gz", "probing"
        )
        write_text(
            work / "moses2.ini", re.sub(r"path=reordering-table\S+", "property-index=0", ini)
        )


def table(settings: Settings, corpus_name: str) -> Table:
    contest = _Contest(corpus_name, settings.work / f"decoding-{corpus_name}")
    columns = ["Decoder", "Beam", "Threads", "Words/s", "Mean score", "At best", "Peak MB"]
    return Table(columns, contest.rows(settings.moses))
