"""`init`: from a data file to a commented spec that builds at once."""

import os
from pathlib import Path

from ..runtimes.logs import Log
from ..runtimes.logs.files.sources import SUFFIXES
from ..runtimes.logs.guessing.survey import Attribute, survey
from ..runtimes.models.conditions import spelled_name, spelled_value
from ..runtimes.models.names import identifier
from ..templates import render
from .diagnostics import Code, error, writing
from .expectations import show_metric
from .syntax.formatter import formatted

_MAX_LISTED, _MAX_FACTORS, _MAX_STATES = 30, 12, 20


def write_starter(data: str, spec: Path | None = None, encoding: str | None = None) -> Path:
    stem = Path(data)
    while stem.suffix.lower() in SUFFIXES:
        stem = stem.with_suffix("")
    name = stem.name.replace("*", "").strip("_-. ") or "data"
    spec = spec or Path(f"{name}.loom")
    if spec.exists():
        raise error(Code.OUTPUT, None, f"`{spec}` is there already", "name another file with `-o`")
    found = survey(data, encoding)
    usable = [each for each in found.attributes if not each.left_out and each.distinct > 1]
    factors = [each for each in usable if each.type == "number" or each.distinct <= _MAX_STATES]
    outcomes = [each for each in usable if each.type != "date" and each.distinct <= _MAX_STATES]
    is_beside = not Path(data).is_absolute() or Path(data).is_relative_to(spec.absolute().parent)
    path = (
        os.path.relpath(Path(data).parent.resolve() / Path(data).name, spec.parent.resolve())
        if is_beside
        else data
    )
    text = render(
        f"starter_{found.kind}.loom",
        spec=_on_one_line(spec.name),
        name=_block_name(name),
        path=spelled_value(Path(path).as_posix()),
        options=[
            (key, value, _on_one_line(found.guesses.get(key, ""))) for key, value in found.options.items()
        ],
        counts=", ".join(f"{key} {show_metric(value)}" for key, value in found.data.metrics.values().items()),
        attributes=[_described(each) for each in found.attributes[:_MAX_LISTED]],
        more=len(found.attributes[_MAX_LISTED:]),
        has_times=isinstance(found.data, Log) and found.data.has_times,
        example=_spelled(usable[0]) if usable else "COLUMN",
        outcome=_spelled(outcomes[-1]) if outcomes else None,
        factors=[_spelled(each) for each in factors if each.type != "date"][:_MAX_FACTORS],
    )
    with writing(spec):
        spec.parent.mkdir(parents=True, exist_ok=True)
        with spec.open("x", encoding="utf-8", newline="\n") as file:
            file.write(formatted(text, str(spec)))
    return spec


def _block_name(stem: str) -> str:
    name = identifier(stem).lower()
    return f"{name}_data" if name in ("flow", "routing", "causes", "outcome", "outlook", "pathways") else name


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def _spelled(attribute: Attribute) -> str:
    return spelled_name(_on_one_line(attribute.name))


def _described(attribute: Attribute) -> str:
    facts = [attribute.type, f"{attribute.distinct:,} distinct", f"{attribute.filled:.0%} filled"]
    facts += [f"not learned from: {attribute.left_out}"] if attribute.left_out else []
    return f"{_spelled(attribute)}: {', '.join(facts)}"
