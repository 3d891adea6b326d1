"""Reading is written once, against rows that may lie in one frame here or in many on other machines."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial
from typing import Any, Protocol, TypeVar

import polars as pl

from ..files.raw import FILE, LINE, ROW, Raw

T = TypeVar("T")


class Parts(Protocol):
    """Each part holds whole cases. The functions must be picklable, and their answers small."""

    @property
    def layout(self) -> pl.DataFrame:
        """The columns, with no rows."""
        ...

    def ask(self, question: Callable[[pl.DataFrame], T]) -> list[T]: ...

    def ask_tables(self, question: Callable[[pl.DataFrame], pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """For answers that are not small."""
        ...

    def change(self, step: Callable[[pl.DataFrame], tuple[pl.DataFrame, T]]) -> list[T]:
        """Replaces each part's rows. The step may use up the frame that it gets."""
        ...


class Whole:
    """All rows, in this process. It takes them out of `raw`, so that a step can free them."""

    def __init__(self, raw: Raw) -> None:
        self.frame, raw.frame = raw.frame, raw.frame.clear()

    @property
    def layout(self) -> pl.DataFrame:
        return self.frame.clear()

    def ask(self, question: Callable[[pl.DataFrame], T]) -> list[T]:
        return [question(self.frame)]

    def ask_tables(self, question: Callable[[pl.DataFrame], pl.DataFrame]) -> Iterator[pl.DataFrame]:
        yield question(self.frame)

    def change(self, step: Callable[[pl.DataFrame], tuple[pl.DataFrame, T]]) -> list[T]:
        self.frame, answer = step(self.frame)
        return [answer]


def total(answers: Sequence[T]) -> T:
    """Adds up counts and joins sets, also inside dataclasses and dicts."""
    items: Sequence[Any] = answers
    first = items[0]
    if is_dataclass(first):
        summed = {each.name: total([getattr(item, each.name) for item in items]) for each in fields(first)}
        return replace(items[0], **summed)
    merged: Any
    if isinstance(first, dict):
        keys = dict.fromkeys(key for item in items for key in item)
        merged = {key: total([item[key] for item in items if key in item]) for key in keys}
    else:
        merged = frozenset[Any]().union(*items) if isinstance(first, frozenset) else sum(items)
    return merged


@dataclass(frozen=True)
class Found:
    """The first of some rows in the files, and how many there are."""

    place: str
    value: str
    count: int


def find(parts: Parts, raw: Raw, name: str, marks: Callable[[pl.Series], pl.Series]) -> Found | None:
    """The rows whose value in a column is marked."""
    found = [each for each in parts.ask(partial(_find, name, marks)) if each]
    if not found:
        return None
    _, file, line, value, _ = min(found)
    return Found(f"{raw.files[file]}:{line}", value, sum(each[-1] for each in found))


def _find(
    name: str, marks: Callable[[pl.Series], pl.Series], frame: pl.DataFrame
) -> tuple[int, int, int, str, int] | None:
    marked = marks(frame[name]).fill_null(False).arg_true()
    if marked.is_empty():
        return None
    at = marked[frame[ROW].gather(marked).arg_min() or 0]
    return frame[ROW][at], frame[FILE][at], frame[LINE][at], str(frame[name][at]).strip(), len(marked)


def distinct(parts: Parts, name: str) -> list[str]:
    """A text column's values, sorted."""
    return sorted(total(parts.ask(partial(_distinct, name))))


def _distinct(name: str, frame: pl.DataFrame) -> frozenset[str]:
    values: Iterable[str] = frame[name].unique().drop_nulls().cast(pl.String)
    return frozenset(values)
