"""Print the benchmark tables. Without the peers' folders, ours runs alone."""

import argparse
from pathlib import Path

from scripts.bench import decoding, training
from scripts.corpora import Corpus


def _absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=_absolute, default="runs/bench")
    parser.add_argument("--moses", type=_absolute, help="holds bin/ and scripts/")
    parser.add_argument("--fast-align", type=_absolute, help="holds fast_align and atools")
    parser.add_argument("--decoding", nargs="*", default=["multi30k", "europarl"], metavar="CORPUS")
    parser.add_argument("--training", nargs="*", default=["multi30k", "europarl"], metavar="CORPUS")
    parser.add_argument("--threads", type=int, default=2, help="for training")
    arguments = parser.parse_args()

    points = {}
    for name in arguments.decoding:
        bench = decoding.Bench(name, arguments.work / f"decoding-{name}")
        points[name] = bench.ours() + (bench.peers(arguments.moses) if arguments.moses else [])
        print(f"\nDecoding {name}\n\n{decoding.table(points[name])}", flush=True)
    if points:
        decoding.plot(points, arguments.work / "decoding.png")
    for name in arguments.training:
        corpus, threads = Corpus.shared(name), arguments.threads
        outcomes = {
            "hybrid-smt": training.run_ours(corpus, arguments.work / f"ours-{name}", threads)
        }
        if arguments.moses and arguments.fast_align:
            outcomes["Moses"] = training.run_moses(
                corpus,
                arguments.work / f"moses-{name}",
                threads,
                arguments.moses,
                arguments.fast_align,
            )
        print(f"\nTraining {name}\n\n{training.table(outcomes)}", flush=True)


if __name__ == "__main__":
    main()
