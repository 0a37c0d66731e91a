"""Lists the Python names, members and arguments that docs/api.md makes public."""

import dataclasses
import dis
import inspect
from importlib import import_module
from typing import get_type_hints

from pydantic import BaseModel

from public_surface.surface import parts_of

# The members that the manual describes. Any other member of these classes is internal.
MEMBERS = {
    "decoder.Batch": "source options context spans source_phrases",
    "decoder.Decoder": "decode force set_weights",
    "decoder.Derivations": "sentence options target links",
    "decoder.Extension": "scores handles keys",
    "decoder.Hypothesis": "words total features phrases links",
    "decoder.Joins": "first second inverted sentence start middle stop take renumbered",
    "decoder.Leaves": "scores handles",
    "decoder.Options": "sentence start stop copied target source_links target_links improvised",
    "decoder.Phrase": "start stop words links copied improvised gaps positions",
    "decoder.Ragged": "values offsets lengths rows positions take with_values sums tolist",
    "decoder.Runtime": "threads device seed temp_dir",
    "decoder.Suggestions": "sentence target totals",
    "decoder.Text": "ids words sentences take renumbered",
    "decoder.Trees": "of over_spans joins heights nodes levels",
    "neural_features.api.TrainingOptions": "epochs patience batch_size learning_rate weight_decay",
    "neural_features.api.WordIds": "most_frequent __len__ encode save open",
    "smt.Alignment": "source target links confidence score svg",
    "smt.Alignments": "__len__ __getitem__ links confidence scores dictionary",
    "smt.ChartLists": "batch derivations totals bleu forced pairs",
    "smt.Example": "source target source_span target_spans origin learnt",
    "smt.Forgotten": "learnt trained absent",
    "smt.Links": "source target take",
    "smt.Match": "source target percent context origin learnt",
    "smt.Pair": "source target context origin document",
    "smt.Predictions": "forward reverse candidates probabilities scores",
    "smt.Result": "text origin match confidence word_confidences",
    "smt.ScoredLists": "batch derivations totals bleu",
    "smt.Speller": "source_text target_text target_tokens invents_names save open",
    "smt.SubModel": "type weights options mode",
    "smt.TrainingJob": "source target links folder checkpoints losses runtime speller",
    "smt.Translation": "text source words total features phrases links origin match "
    "confidence word_confidences",
    "smt.Translator": (
        "translate nbest force explain complete results learn forget matches examples"
    ),
    "smt.WordAligner": "train align save",
}
# Users and plugins build these classes. Only the toolkit builds the other public classes.
CONSTRUCTED = {
    "decoder.Decoder",
    "decoder.Extension",
    "decoder.Leaves",
    "decoder.Ragged",
    "decoder.Runtime",
    "decoder.Suggestions",
    "decoder.Text",
    "neural_features.api.TrainingOptions",
    "smt.Links",
    "smt.Pair",
    "smt.Predictions",
    "smt.SubModel",
    "smt.Translator",
    "smt.WordAligner",
}
# These functions return records whose classes have no public name, but whose fields are public.
RETURN_RECORDS = {
    "smt.Alignments.dictionary",
    "smt.Translator.explain",
    "smt.aer",
    "smt.evaluate",
    "smt.phrases",
    "smt.translate",
    "smt.tune",
}


def list_python(surface):
    for module in map(import_module, ["decoder", "smt"]):
        for name in module.__all__:
            add_object(surface, f"python {module.__name__}.{name}", getattr(module, name))
    testing = import_module("decoder.testing")
    add_object(surface, "python decoder.testing.check_feature", testing.check_feature)


def list_torch_api(surface):
    module = import_module("neural_features.api")
    for name in module.__all__:
        add_object(surface, f"torch-api {module.__name__}.{name}", getattr(module, name))


def add_object(surface, item, value):
    surface.add(item)
    name = item.split()[-1]
    if name in CONSTRUCTED and issubclass(value, BaseModel):
        # Pydantic makes the signature only when a model is first used, so the fields are read.
        for key, field in value.model_fields.items():
            surface.add_input(f"{item} {key}", "keyword", required=field.is_required())
    elif name in CONSTRUCTED or (callable(value) and _is_called_by_name(value)):
        add_arguments(surface, item, value)
    if name in RETURN_RECORDS:
        _add_fields(surface, f"{item}()", get_type_hints(value)["return"])
    if not inspect.isclass(value):
        return
    members = _members_of(value)
    if getattr(value, "_is_protocol", False):
        # A plugin must implement every member of a protocol, so a new member would break plugins.
        documented = [member for member in members if not member.startswith("_")]
        for member in documented:
            surface.add_input(f"{item} {member}", required=True)
    else:
        documented = members.intersection(MEMBERS.get(name, "").split())
    for member in documented:
        add_object(surface, f"{item}.{member}", getattr(value, member, None))


def add_arguments(surface, item, function):
    parameters = inspect.signature(function).parameters
    for position, name in enumerate(name for name in parameters if name != "self"):
        parameter = parameters[name]
        traits = {
            parameter.POSITIONAL_ONLY: [f"position={position}"],
            parameter.POSITIONAL_OR_KEYWORD: [f"position={position}", "keyword"],
            parameter.KEYWORD_ONLY: ["keyword"],
            parameter.VAR_POSITIONAL: [f"position={position}", "variadic"],
            parameter.VAR_KEYWORD: ["keyword", "variadic"],
        }[parameter.kind]
        required = parameter.default is parameter.empty and "variadic" not in traits
        surface.add_input(f"{item} {name}", *traits, required=required)


def _is_called_by_name(value):
    return inspect.isroutine(value) and not value.__name__.startswith("__")


def _members_of(cls):
    """Includes the fields and the attributes set by `__init__`, which `dir` does not show."""
    members = set(dir(cls))
    for base in cls.__mro__:
        members.update(inspect.get_annotations(base))
    if inspect.isfunction(cls.__init__):
        instructions = dis.get_instructions(cls.__init__)
        members.update(step.argval for step in instructions if step.opname == "STORE_ATTR")
    return members


def _add_fields(surface, item, annotation):
    for part in parts_of(annotation):
        if dataclasses.is_dataclass(part) or hasattr(part, "_fields"):
            for name, field_type in get_type_hints(part).items():
                surface.add(f"{item}.{name}")
                _add_fields(surface, f"{item}.{name}", field_type)
