"""Prints a plan as a short Python script."""

import builtins
import keyword
import pprint
import textwrap
import unicodedata
from typing import Any, cast

from pydantic import BaseModel

from ..runtimes.models.base import Variant
from ..templates import render
from .plan import Plan, Step

_OWN_NAMES = ("sys", "out", "Path", "metrics", "expectations", "name", "result", "results")


def pipeline_script(plan: Plan, spec_name: str) -> str:
    options = [f"{type(step.options).__module__}:{type(step.options).__name__}" for step in plan.steps]
    functions = [call.function for call in (*plan.steps, *plan.writes)]
    imports: dict[str, set[str]] = {}
    for module, _, name in (each.partition(":") for each in sorted([*options, *functions])):
        imports.setdefault(module, set()).add(name)
    taken = {
        *_OWN_NAMES,
        *keyword.kwlist,
        *dir(builtins),
        "finish",
        *(n for ns in imports.values() for n in ns),
    }
    variables: dict[str, str] = {}
    for step in plan.steps:
        name = unicodedata.normalize("NFKC", step.block.name)
        name = name if name.isidentifier() else "block"
        while name in taken:
            name += "_"
        taken.add(name)
        variables[step.block.name] = name
    return render(
        "pipeline.py",
        spec=ascii(spec_name)[1:-1],
        default_out=repr(f"build/{spec_name.removesuffix('.loom')}-pipeline"),
        imports={module: ", ".join(sorted(names)) for module, names in imports.items()},
        steps=[_assignment(step, variables) for step in plan.steps],
        results=[f"{name!r}: {variable}" for name, variable in variables.items()],
        writes=[
            f"{write.function.partition(':')[2]}"
            f"({variables[write.block]}, {write.block!r}, out / {write.folder!r})"
            for write in plan.writes
        ],
        expectations=[f"{each.text!r}: {written(each.condition)!r}" for each in plan.expectations],
    )


def written(value: object) -> Any:
    """The JSON of a model, without what was left to its default."""
    if not isinstance(value, BaseModel):
        return value
    return _given(value, value.model_dump(mode="json"))


def _given(value: object, dumped: Any) -> Any:
    match value:
        case BaseModel():
            keep = value.model_fields_set | ({"kind"} if isinstance(value, Variant) else set[str]())
            return {name: _given(getattr(value, name), part) for name, part in dumped.items() if name in keep}
        case dict():
            parts = cast(dict[object, object], value).values()
            return {key: _given(part, dumped[key]) for key, part in zip(dumped, parts, strict=True)}
        case tuple():
            return [_given(*pair) for pair in zip(cast(tuple[object, ...], value), dumped, strict=True)]
        case _:
            return dumped


def _assignment(step: Step, variables: dict[str, str]) -> str:
    source, model = step.block.source, type(step.options).__name__
    arguments = [] if source is None else [variables[source] if step.block.source_block else repr(source)]
    options = pprint.pformat(written(step.options), width=100, sort_dicts=False)
    if "\n" in options:
        options = f"\n{textwrap.indent(options, '    ')}\n"
    arguments.append(f"{model}()" if options == "{}" else f"{model}.model_validate({options})")
    for name, blocks in step.arguments.items():
        if isinstance(blocks, str):
            arguments.append(f"{name}={variables[blocks]}")
        else:
            arguments.append(f"{name}={{{', '.join(f'{each!r}: {variables[each]}' for each in blocks)}}}")
    start = f"{variables[step.block.name]} = {step.function.partition(':')[2]}("
    if len(line := f"{start}{', '.join(arguments)})") <= 110 and "\n" not in line:
        return line
    return start + "\n" + "".join(textwrap.indent(each, "    ") + ",\n" for each in arguments) + ")"
