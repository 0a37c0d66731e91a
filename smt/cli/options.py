"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Threads = Annotated[
    int | None, Option(min=1, help="Threads to use.", show_default="the usable cores")
]
Memory = Annotated[
    str | None,
    Option(metavar="SIZE", help="A memory budget, as in 8G.", show_default="grows with the data"),
]
TempDir = Annotated[
    Path | None, Option(help="Where temporary files go.", show_default="beside the output")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the cluster of this Dask scheduler.")
]
Seed = Annotated[int, Option(min=0, help="Seed of the random numbers.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where networks run.")]
Encoding = Annotated[str, Option(help="Encoding of the input. Output is always UTF-8.")]
Name = Annotated[
    str | None, Option(help="The feature's name in the model; a feature of that name is replaced.")
]
Mode = Annotated[
    Literal["search", "rescore"] | None, Option(help="Score during search, or on the n-best list.")
]
AddTo = Annotated[Path | None, Option("--model", help="Add the result to this model.")]

ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A model folder.")]
Source = Annotated[Path, Argument(metavar="SRC", help="Source text, a sentence on each line.")]
Target = Annotated[Path, Argument(metavar="TGT", help="Its translation, line by line.")]
References = Annotated[list[Path], Argument(metavar="REF...", help="Reference translations.")]
NewModel = Annotated[Path, Option("--output", "-o", help="The model folder to write.")]
Corpora = Annotated[
    list[Path],
    Argument(
        metavar="FILE...",
        help="TMX, XLIFF, PO, MO, TSV or CSV; or text files in twos, source first.",
    ),
]
Languages = Annotated[tuple[str, str] | None, Option(help="Source and target, as in: de en.")]
Glossary = Annotated[
    Path | None, Option(help="A table of terms: source, target and perhaps force or offer.")
]
Beam = Annotated[
    int | None, Option(help="Hypotheses per stack; 0 keeps all.", show_default="the model's")
]
DistortionLimit = Annotated[
    int | None, Option(help="The longest jump.", show_default="the model's")
]
Storage = Annotated[
    Literal["auto", "exact", "compact"] | None,
    Option(
        help="Compact rounds scores and leaves out needless phrase pairs. "
        "Auto is exact up to a million pairs or n-grams.",
        show_default="auto",
    ),
]
