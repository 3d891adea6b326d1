"""Collects errors, so that all are reported at once."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ...runtimes.errors import Collector
from ..diagnostics import Code, Diagnostic, SpecError
from ..syntax import tree

T = TypeVar("T")
R = TypeVar("R")


class Failures(Collector[Diagnostic]):
    error = SpecError

    def by_key(self, entries: Iterable[tree.Entry]) -> dict[str, tree.Entry]:
        keyed: dict[str, tree.Entry] = {}
        for entry in entries:
            first = keyed.setdefault(entry.key.value, entry)
            if first is not entry:
                message, related = f"`{entry.key.value}` is given twice", ((first.key.span, "first here"),)
                self.found.append(Diagnostic(Code.DUPLICATE, entry.key.span, message, related=related))
        return keyed


def each_of(items: Iterable[T], lower: Callable[[T], R]) -> list[R]:
    failures = Failures()
    lowered: list[R] = []
    for item in items:
        with failures:
            lowered.append(lower(item))
    failures.raise_any()
    return lowered
