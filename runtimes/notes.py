"""Carries remarks from `apply`, which returns a plain frame, to whoever listens."""

import logging
from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar

_collector: ContextVar[list[str] | None] = ContextVar("collector", default=None)


def remark(text: str) -> None:
    """Says what was left out or assumed. With no listener, it is a warning of the `caseloom` logger."""
    remarks = _collector.get()
    if remarks is None:
        logging.getLogger("caseloom").warning(text)
    else:
        remarks.append(text)


@contextmanager
def collected() -> Generator[list[str]]:
    remarks: list[str] = []
    token = _collector.set(remarks)
    try:
        yield remarks
    finally:
        _collector.reset(token)
