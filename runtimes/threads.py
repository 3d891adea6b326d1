"""How learners use the cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from importlib import import_module
from typing import TypeVar

from .progress import track

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(work: Callable[[T], R], items: Iterable[T], doing: str | None = None) -> list[R]:
    """For work that lets go of the interpreter's lock. Results do not depend on the number of cores."""
    items = list(items)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(work, items)
        return [next(results) for _ in track(items, doing)] if doing else list(results)


def one_thread_for_matrices() -> AbstractContextManager[object]:
    """Sums then come out the same on any number of cores, and learners side by side do not compete."""
    return import_module("threadpoolctl").threadpool_limits(1, "blas")
