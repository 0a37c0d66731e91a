"""Timing a program."""

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SMT = [sys.executable, "-m", "smt"]

# A child's peak memory starts from its parent's, so a small process stands between them.
_WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[2:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - started, peak / 1024, file=report)
sys.exit(status)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # The peak resident memory of the largest process.

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes))


def measure(
    command: Sequence[object], work: Path, stdin: Path | None = None, stdout: Path | None = None
) -> Cost:
    """Run `command` in the folder `work`, which gets its log."""
    report, log = work / "cost.txt", work / "log.txt"
    with (
        (stdin or Path(os.devnull)).open("rb") as given,
        (stdout or log).open("wb" if stdout else "ab") as taken,
        log.open("ab") as errors,
    ):
        watched = [sys.executable, "-S", "-c", _WATCHER, str(report), *map(str, command)]
        if subprocess.call(watched, cwd=work, stdin=given, stdout=taken, stderr=errors):
            sys.exit(f"{command[0]} failed; see {log}")
    return Cost(*map(float, report.read_text().split()))


def markdown_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, ["---"] * len(heading), *rows])
