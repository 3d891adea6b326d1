"""Prior knowledge as the matrices that a search reads."""

from dataclasses import dataclass

import numpy as np

from ..errors import LimitError
from ..models.network_options import NetworkOptions
from .arrays import Flags
from .elimination import cells
from .graphs import closure

# The most cells in a learned table.
MAX_CELLS = 1 << 16


@dataclass(frozen=True, eq=False)
class Rules:
    required: Flags
    # The arcs that a search may add and remove.
    free: Flags
    # The known order, closed under transitivity. No path may run against it.
    precedes: Flags
    max_parents: int

    @property
    def one_way(self) -> Flags:
        """The arcs that could not be reversed."""
        return ~(self.free | self.required).T


def make_rules(names: list[str], sizes: list[int], options: NetworkOptions) -> Rules:
    """The options may mention columns that were left out. The order still passes through those."""
    everyone = list(dict.fromkeys([*names, *(name for _, name in options.known_columns())]))
    number = {name: index for index, name in enumerate(everyone)}
    required, forbidden, before = np.zeros((3, len(everyone), len(everyone)), np.bool_)
    for matrix, arcs in ((required, options.require), (forbidden, options.forbid), (before, options.before)):
        for arc in arcs:
            matrix[number[arc.tail], number[arc.head]] = True
    earlier: list[int] = []
    for members in options.tiers.values():
        tier = [number[name] for name in members]
        before[np.ix_(earlier, tier)] = True
        earlier += tier
    kept = np.s_[: len(names), : len(names)]
    precedes = closure(before | required)[kept]
    free = ~(required[kept] | forbidden[kept] | precedes.T | np.eye(len(names), dtype=np.bool_))
    for name, parents, size in zip(names, required[kept].T, sizes, strict=True):
        if cells(np.flatnonzero(parents).tolist(), sizes) * size > MAX_CELLS:
            message = f"the required parents of `{name}` give it a table of more than {MAX_CELLS:,} cells"
            raise LimitError(message, "require fewer, or use fewer states", option="require")
    most = len(names) if options.max_parents is None else min(options.max_parents, len(names))
    return Rules(required[kept], free, precedes, most)
