"""The parts that a report is made of. The template draws each by its class's name, and escapes all text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

MAX_ROWS = 200


@dataclass(frozen=True)
class Words:
    text: str


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Figure:
    """A number in a table, with a bar if it is a share."""

    text: str
    share: float | None = None


@dataclass(frozen=True)
class Badge:
    text: str
    tone: str


Cell = str | Figure | Badge


@dataclass(frozen=True)
class Grid:
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    # The file that has all rows, of which the report shows the first `MAX_ROWS`.
    file: str | None = None


@dataclass(frozen=True)
class Picture:
    """SVG from one of our own templates."""

    svg: str
    # Each colour's name, in the palette's order.
    legend: Sequence[str] = ()
    is_wide: bool = False


@dataclass(frozen=True)
class Fold:
    title: str
    parts: Sequence[Part]
    aside: str = ""
    anchor: str | None = None
    number: int | None = None
    is_open: bool = False


@dataclass(frozen=True)
class Beside:
    columns: Sequence[Sequence[Part]]


Part = Words | Heading | Grid | Picture | Fold | Beside


@dataclass(frozen=True)
class Story:
    """What the report says of a block: one or two sentences for its first page, and the rest."""

    finding: str
    parts: Sequence[Part] = ()


def percent(value: object) -> str:
    """A share just short of all never reads as all."""
    if value in (None, ""):
        return "\u2013"
    share = float(str(value))
    rounded = round(100 * share, 1)
    return (
        "over 99.9%"
        if rounded == 100 and share < 1
        else "under 0.1%"
        if not rounded and share
        else f"{rounded:g}%"
    )


def share_of(value: object) -> Figure:
    return Figure(percent(value), None if value in (None, "") else float(str(value)))


def amount(value: object) -> Figure:
    if value in (None, ""):
        return Figure("\u2013")
    number = float(str(value))
    return Figure(f"{number:,.0f}" if abs(number) >= 100 or number.is_integer() else f"{number:.3g}")
