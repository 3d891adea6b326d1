"""Small charts, as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...templates import render
from .parts import Picture, amount, percent

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 520, 250, 54, 506, 26, 206
MAX_COLOURS = 8
Point = tuple[float, float]


@dataclass(frozen=True)
class _Scale:
    ticks: list[float]
    first: float
    last: float

    @classmethod
    def over(cls, values: Sequence[float], first: float, last: float, least_step: float = 0) -> "_Scale":
        low, high = min(0, *values), max(0, *values)
        rough = (high - low or 1) / 5
        unit = 10 ** math.floor(math.log10(rough))
        step = max(least_step, next(unit * each for each in (1, 2, 5, 10) if unit * each >= rough))
        steps = range(
            math.floor(low / step), max(math.ceil(high / step - 1e-9), math.floor(low / step) + 1) + 1
        )
        return cls([number * step for number in steps], first, last)

    def at(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.first + share * (self.last - self.first), 1)

    def marks(self, *, as_shares: bool = False) -> list[tuple[float, str]]:
        return [(self.at(each), percent(each) if as_shares else amount(each).text) for each in self.ticks]


def _chart(titles: tuple[str, str], legend: Sequence[str], **content: object) -> Picture:
    frame = {"width": _WIDTH, "height": _HEIGHT, "left": _LEFT, "right": _RIGHT, "bottom": _BOTTOM}
    empty: dict[str, object] = {"lines": (), "bars": (), "dots": (), "diagonal": None}
    return Picture(render("chart.svg", titles=titles, **frame, **empty | content), legend)


def line_chart(series: Mapping[str, Sequence[Point]], titles: tuple[str, str], *, as_shares: bool) -> Picture:
    points = [point for each in series.values() for point in each]
    across = _Scale.over([x for x, _ in points], _LEFT, _RIGHT, least_step=1)
    up = _Scale.over([1.0] if as_shares else [y for _, y in points], _BOTTOM, _TOP)
    lines = [[(across.at(x), up.at(y)) for x, y in each] for each in series.values()]
    legend = list(series) if len(series) > 1 else []
    return _chart(titles, legend, across=across.marks(), up=up.marks(as_shares=as_shares), lines=lines)


def share_chart(
    shares: Mapping[str, Mapping[str, float]], names: Sequence[str], titles: tuple[str, str]
) -> Picture:
    """A column for each key, divided among the names. Those past the palette's end are counted together."""
    shown = names if len(names) <= MAX_COLOURS else [*names[: MAX_COLOURS - 1], "all others"]
    up, slot = _Scale.over([1.0], _BOTTOM, _TOP), (_RIGHT - _LEFT) / len(shares)
    bars: list[tuple[float, float, float, float, int, str]] = []
    for column, (label, parts) in enumerate(shares.items()):
        below = 0.0
        for number, name in enumerate(names):
            if share := parts.get(name, 0):
                top, hint = up.at(min(1, below + share)), f"{label}: {name}, {percent(share)}"
                x, colour = _LEFT + slot * (column + 0.1), min(number, MAX_COLOURS - 1)
                bars.append(
                    (round(x, 1), top, round(slot * 0.8, 1), round(up.at(below) - top, 1), colour, hint)
                )
                below = min(1, below + share)
    every = math.ceil(len(shares) * (7 * max(map(len, shares)) + 14) / (_RIGHT - _LEFT))
    across = [(round(_LEFT + slot * (n + 0.5), 1), label) for n, label in enumerate(shares) if not n % every]
    return _chart(titles, shown, across=across, up=up.marks(as_shares=True), bars=bars)


def interval_chart(rows: Sequence[tuple[float, float, float, float]], titles: tuple[str, str]) -> Picture:
    """Each row has the actual value, the estimate, and the ends of its interval."""
    values = [value for row in rows for value in row]
    across, up = _Scale.over(values, _LEFT, _RIGHT), _Scale.over(values, _BOTTOM, _TOP)
    dots = [
        (across.at(estimate), up.at(actual), up.at(low), up.at(high), int(not low <= actual <= high))
        for actual, estimate, low, high in rows
    ]
    legend = ["within its interval", "outside it"]
    return _chart(titles, legend, across=across.marks(), up=up.marks(), dots=dots, diagonal=_TOP)
