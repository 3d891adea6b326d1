"""Writes a choice's rules as one condition for each branch, as BPMN flows and ProM's guards have them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from ...runtimes.models.cells import Box, Cell, Ranges, ValueType
from ...runtimes.models.processes import ProcessModel, VariablesNote
from ...runtimes.models.regions import joined
from ...runtimes.models.tables import Table
from .dialects import FEEL, STANDARD_FEEL, Dialect


@dataclass(frozen=True)
class GuardStyle:
    dialect: Dialect
    both: str
    either: str
    equals: str


FEEL_GUARDS = GuardStyle(STANDARD_FEEL, " and ", " or ", "=")
PROM_GUARDS = GuardStyle(FEEL, " && ", " || ", "==")


def guard_boxes(table: Table, branch: str, *, automated_only: bool) -> list[Box]:
    """Where a rule takes the branch, or else wherever a person may take it as well."""
    rules = (rule for rule in table.rules if rule.then["automated"] or not automated_only)
    return joined([rule.when for rule in rules if rule.allows(branch)])


def spelled_guard(boxes: list[Box], model: ProcessModel, names: Mapping[str, str], style: GuardStyle) -> str:
    def conjunction(box: Box) -> str:
        tests = [
            _alternatives(cell, model.variables[name].type, names[name], style) for name, cell in box.items()
        ]
        return _join(style.both, [_join(style.either, each) for each in tests]) or "true"

    return _join(style.either, list(map(conjunction, boxes))) or "false"


def _alternatives(cell: Cell, value_type: ValueType, name: str, style: GuardStyle) -> list[str]:
    dialect = style.dialect
    if cell.has_every_value:
        return [f"{name} != null"]
    if isinstance(cell, Ranges):
        tests = [
            _join(
                style.both,
                [
                    f"{name} {sign.replace('==', style.equals)} {bound}"
                    for sign, bound in dialect.bounds(each, value_type)
                ],
            )
            for each in cell.intervals
        ]
    elif cell.negated:
        # Null is unequal to every value in both languages.
        others = [*map(dialect.literal, cell.values), *["null"] * (not cell.missing)]
        return [_join(style.both, [f"{name} != {value}" for value in others])]
    else:
        tests = [f"{name} {style.equals} {dialect.literal(value)}" for value in cell.values]
    return [*[f"{name} {style.equals} null"] * cell.missing, *tests]


def _join(word: str, parts: list[str]) -> str:
    return word.join(f"({part})" for part in parts) if len(parts) > 1 else "".join(parts)


def variables_note(model: ProcessModel, names: Mapping[str, str]) -> str:
    """What the guards' names stand for, so that the file can be imported again."""
    note = VariablesNote(names=dict(names), variables=model.variables, prefixes=model.prefixes)
    return json.dumps(note.model_dump(mode="json", exclude_defaults=True))
