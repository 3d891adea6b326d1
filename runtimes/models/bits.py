"""Sets of small numbers, as the bits of one number."""

from collections.abc import Iterator


def lowest(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def bits(mask: int) -> Iterator[int]:
    while mask:
        yield lowest(mask)
        mask &= mask - 1


def runs(mask: int) -> Iterator[tuple[int, int]]:
    """The first bit of each run of ones, and the bit after it."""
    edges = bits(mask ^ (mask << 1))
    return zip(edges, edges, strict=True)
