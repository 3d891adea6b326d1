"""Finds the state that a value stands for."""

from bisect import bisect_left

from ..errors import DataError
from ..models.base import Scalar
from ..models.evaluation import OPERATORS
from ..models.names import match_name
from ..models.network_queries import StateTest
from ..models.networks import Variable
from ..wording import suggest
from .bins import number_label

_WORDS = {True: ("true", "yes"), False: ("false", "no")}


def find_state(variable: Variable, value: Scalar) -> int | None:
    """Text is matched like a column's name. A number stands for its own state, or for its bin."""
    if isinstance(value, bool):
        if variable.type == "boolean":
            return int(value)
        return next(
            (at for at, state in enumerate(variable.states) if state.casefold() in _WORDS[value]), None
        )
    if isinstance(value, str) and (state := match_name(value, variable.states)) is not None:
        return variable.states.index(state)
    if (number := _number(value)) is None:
        return None
    if variable.cuts:
        return bisect_left(variable.cuts, number)
    return next((at for at, state in enumerate(variable.states) if _number(state) == number), None)


def passing_states(variable: Variable, test: StateTest) -> list[bool]:
    if test.operator in ("in", "not in"):
        named = {_required_state(variable, value) for value in test.values}
        return [(at in named) == (test.operator == "in") for at in range(len(variable.states))]
    limit, compare = test.values[0], OPERATORS[test.operator]
    written = f"`{variable.name} {test.operator} {limit}`"
    numbers = [*variable.cuts, float("inf")] if variable.cuts else list(map(_number, variable.states))
    if isinstance(limit, str | bool) or limit is None or None in numbers:
        raise DataError(f"{written} needs numbers on both sides", "name the states with `==` or `in`")
    if variable.cuts and (limit not in variable.cuts or test.operator in ("<", ">=")):
        edges = ", ".join(map(number_label, variable.cuts))
        hint = f"use `<=` or `>` with one of the edges {edges}, or choose the edges with `cuts` in `bins`"
        raise DataError(f"{written} cuts through a bin", hint)
    return [compare(number, limit) for number in numbers]


def _required_state(variable: Variable, value: Scalar) -> int:
    state = find_state(variable, value)
    if state is None:
        shown = f'"{value}"' if isinstance(value, str) else str(value).lower()
        raise DataError(f"`{variable.name}` has no state {shown}", suggest(str(value), variable.states))
    return state


def _number(value: Scalar) -> float | None:
    try:
        number = float("nan" if value is None else value)
    except ValueError:
        return None
    return number if abs(number) < float("inf") else None
