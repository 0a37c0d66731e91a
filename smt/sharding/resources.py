"""The memory, disk and cluster that a user gives a job."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ByteSize, TypeAdapter

from decoder.base.errors import UserError
from decoder.base.runtime import Runtime
from decoder.files.atomic import is_stream
from decoder.files.lines import StrPath

Size = int | str

_LEAST_BYTES = 10**6


def bytes_of(size: Size) -> int:
    try:
        count = int(TypeAdapter(ByteSize).validate_python(size))
    except ValueError:
        count = 0
    if count < _LEAST_BYTES:
        raise UserError(f"'{size}' is not a usable size of memory; write it as in 500M or 1.5G")
    return count


def with_resources(
    runtime: Runtime,
    output: StrPath,
    memory: Size | None = None,
    temp_dir: StrPath | None = None,
    cluster: str | None = None,
) -> Runtime:
    """Add the memory budget, the temporary folder and the cluster to `runtime`.

    By default temporary files go beside the output, where there is room and a cluster can see them.
    """
    folder = None
    if temp_dir:
        folder = Path(temp_dir).expanduser().absolute()
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{temp_dir} is a file; name a folder for temporary files")
    elif not is_stream(output):
        folder = Path(output).resolve().parent
    elif cluster:
        folder = Path.cwd()
    budget = None if memory is None else bytes_of(memory)
    return replace(runtime, memory=budget, temp_dir=folder, cluster=cluster)


def arguments_of(runtime: Runtime) -> dict[str, Any]:
    """The runtime's resources as keyword arguments for `align`, `extract` and `train_lm`."""
    return {name: getattr(runtime, name) for name in ("threads", "memory", "temp_dir", "cluster")}
