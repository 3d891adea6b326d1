"""Draws the values that a simulated case's tasks set."""

import math
import random
from collections.abc import Callable, Mapping
from functools import partial

from ..models.base import Scalar
from ..models.cells import Box
from ..models.examples import telling_values
from ..models.processes import ProcessModel, Variable
from ..models.simulation_options import (
    Chance,
    Draw,
    Normal,
    OneOf,
    Uniform,
    Whole,
    drawn_variables,
    plain_value,
)

# The first case starts on 1 January 2024.
FIRST_SECOND = 1_704_067_200
_ANY_VALUE: dict[str, list[Scalar]] = {
    "number": list(range(1, 101)),
    "boolean": [True, False],
    "text": ["a", "b", "c"],
    "date": [FIRST_SECOND + 86400 * day for day in range(366)],
}
Drawer = Callable[[], Scalar]


def drawers_of(
    model: ProcessModel, draws: Mapping[str, Draw], dice: random.Random
) -> dict[str | None, dict[str, Drawer]]:
    """For each activity, and for None, the start of the case: how to draw each variable that it sets."""
    boxes = [rule.when for decision in model.decisions.values() for rule in decision.table.rules]
    drawers: dict[str | None, dict[str, Drawer]] = {each: {} for each in (None, *model.net.activities)}
    for name, variable in drawn_variables(model.variables).items():
        usual = _usual_values(name, variable, boxes)
        for setter in drawers:
            if not (variable.at_start if setter is None else setter in variable.set_by):
                continue
            if name in draws:
                drawers[setter][name] = _drawer(draws[name], dice)
            else:
                missing = [None] * len(usual) if setter in variable.not_always_by else []
                drawers[setter][name] = partial(dice.choice, [*usual, *missing])
    return drawers


def _usual_values(name: str, variable: Variable, boxes: list[Box]) -> list[Scalar]:
    if variable.type == "text" and variable.values:
        return list(variable.values)
    return telling_values(boxes, name, variable.type) or _ANY_VALUE[variable.type]


def _drawer(draw: Draw, dice: random.Random) -> Drawer:
    match draw:
        case Chance():
            return lambda: dice.random() < draw.share
        case Whole():
            return partial(dice.randint, draw.low, draw.high)
        case Normal():
            digits = _digits(draw.deviation)
            return lambda: round(dice.normalvariate(draw.mean, draw.deviation), digits)
        case Uniform():
            low, high = draw.bounds
            digits = _digits(high - low) if isinstance(draw.low, float) else 0
            return lambda: min(max(round(dice.uniform(low, high), digits), low), high)
        case OneOf():
            values = [plain_value(value) for value in draw.values]
            return lambda: dice.choices(values, draw.weights)[0]


def _digits(spread: float) -> int:
    """Two decimals, as money has, or more for a narrow spread."""
    return max(2, 3 - math.floor(math.log10(spread))) if spread else 2
