# pyright: basic
"""How the hot loops are compiled."""

from numba import njit

# For kernels that only other kernels call. Without wrappers for Python, the first run compiles much faster.
inner = njit(nogil=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
inlined = njit(inline="always")
