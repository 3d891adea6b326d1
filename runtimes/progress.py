"""Lets long loops report progress to whoever listens, without knowing of terminals."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

# Takes what is being done, and the share of it that is done.
listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def report(doing: str, share: float) -> None:
    if listen := listener.get():
        listen(doing, share)


def track(items: Sequence[T], doing: str) -> Iterator[T]:
    for done, item in enumerate(items):
        report(doing, done / len(items))
        yield item
