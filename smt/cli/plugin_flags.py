"""Command-line flags made from the options that plugins declare."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from typer import Option

_PREFIX = "option_"


def with_flags(command: Callable[..., None], schemas: Mapping[str, Any]) -> Callable[..., None]:
    """Turn a command's `options` argument into a flag for each field of the plugins' `Options`.

    Values stay strings: the plugin's schema converts them, as it does for an experiment file.
    If the command has a flag of the same name, the plugin's name goes first: --pretrained-model.
    """
    declared = inspect.signature(command).parameters
    helps: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for plugin, schema in schemas.items():
        for name, field in schema.model_fields.items():
            owner = f"{plugin}: " if len(schemas) > 1 else ""
            spellings[name] = f"{plugin}_{name}" if name in declared else name
            unstated = field.is_required() or field.default in (None, "")
            default = "" if unstated else f" Default: {field.default}."
            helps.setdefault(name, []).append(f"{owner}{field.description or ''}{default}")
    flags = [
        inspect.Parameter(
            _PREFIX + name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[
                str | None,
                Option(
                    f"--{spellings[name].replace('_', '-')}", metavar="VALUE", help=" ".join(texts)
                ),
            ],
        )
        for name, texts in helps.items()
    ]

    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(_PREFIX + name) for name in helps}
        command(
            **arguments, options={name: value for name, value in given.items() if value is not None}
        )

    parameters = [*(parameter for name, parameter in declared.items() if name != "options"), *flags]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = command.__doc__
    return run
