"""Collects errors, so that all are reported at once."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ..diagnostics import Code, Diagnostic, SpecError
from ..syntax import tree

T = TypeVar("T")
R = TypeVar("R")


class Failures:
    """Notes an error in a `with` block, and goes on after it."""

    def __init__(self, found: list[Diagnostic] | None = None) -> None:
        self.found = [] if found is None else found
        self.failed = False

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, failure: BaseException | None, trace: object) -> bool:
        if isinstance(failure, SpecError):
            self.found += failure.diagnostics
            self.failed = True
        return isinstance(failure, SpecError)

    def by_key(self, entries: Iterable[tree.Entry]) -> dict[str, tree.Entry]:
        keyed: dict[str, tree.Entry] = {}
        for entry in entries:
            first = keyed.setdefault(entry.key.value, entry)
            if first is not entry:
                message, related = f"`{entry.key.value}` is given twice", ((first.key.span, "first here"),)
                self.found.append(Diagnostic(Code.DUPLICATE, entry.key.span, message, related=related))
        return keyed

    def raise_any(self) -> None:
        if self.found or self.failed:
            raise SpecError(*self.found)


def each_of(items: Iterable[T], lower: Callable[[T], R]) -> list[R]:
    failures = Failures()
    lowered: list[R] = []
    for item in items:
        with failures:
            lowered.append(lower(item))
    failures.raise_any()
    return lowered
