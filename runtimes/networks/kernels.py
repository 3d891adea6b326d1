# pyright: basic
"""How the hot loops are compiled."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from numba import njit

Kernel = TypeVar("Kernel", bound=Callable[..., object])

# For kernels that only other kernels call. Without wrappers for Python, the first run compiles much faster.
inner = njit(nogil=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
inlined = njit(inline="always")

_SOURCE = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def cached(kernel: Kernel) -> Kernel:
    """numba's cache sees a change only in a kernel's own file, so its name stands for the whole folder."""
    kernel.__qualname__ += f"_{_SOURCE.hexdigest()[:12]}"
    return cast(Kernel, njit(cache=True, nogil=True, no_cfunc_wrapper=True)(kernel))
