"""How the hot loops are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Kernel = TypeVar("Kernel", bound=Callable[..., object])

# numba's own annotations leave out most of its options.
_numba = cast(Any, numba)


@cache
def _stamp(folder: Path) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(folder.glob("*.py"))))).hexdigest()[:12]


def cached(kernel: Kernel) -> Kernel:
    """numba's cache sees a change only in a kernel's own file, so its name stands for the whole folder."""
    kernel.__qualname__ += f"_{_stamp(Path(kernel.__code__.co_filename).parent)}"
    return _numba.njit(kernel, cache=True, nogil=True, no_cfunc_wrapper=True)


def inner(kernel: Kernel) -> Kernel:
    """For one that only other kernels call. Without wrappers for Python, it compiles much faster."""
    return _numba.njit(kernel, nogil=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def inlined(kernel: Kernel) -> Kernel:
    return _numba.njit(kernel, inline="always")


def _popcount(_: Any, word: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return _numba.int64(_numba.uint64), emit


popcount: Callable[[int], int] = _numba.extending.intrinsic(_popcount)
