"""Chooses between building the whole lattice and searching it."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..errors import LimitError
from ..models.pattern_options import ConceptOptions
from .concepts import Concepts
from .lattice import whole_lattice
from .limits import LATTICE_STEPS_PER_EVENT, SEARCH_STEPS_PER_EVENT, Budget, advice_for
from .search import Search
from .stability import LOW
from .traces import Traces

# A concept costs far less as part of the lattice than in a search. So for this many, the lattice is worth
# a try, unless the traces have so many events that it would hardly be within the limits.
_MANY_CONCEPTS, _FEW_EVENTS = 2_000, 250_000


def find_concepts(traces: Traces, options: ConceptOptions) -> Concepts:
    """The concepts that pass the thresholds: all of them, or at least the best `top`."""
    least, events, advice = options.min_support or 0, len(traces.room), advice_for(options)

    def build_lattice(effort: float) -> Concepts:
        budget = Budget.of(effort, events, LATTICE_STEPS_PER_EVENT, advice)
        return whole_lattice(traces, options.stability, budget)

    if options.top == "all" and not least and not options.min_stability:
        return build_lattice(options.effort)
    min_support = least if isinstance(least, int) else math.ceil(least * int(traces.weights.sum()) - 1e-9)
    if (options.top == "all" or options.top >= _MANY_CONCEPTS) and events <= _FEW_EVENTS:
        with suppress(LimitError):
            lattice = build_lattice(options.effort / 2)
            keep = (lattice.support >= min_support) & (lattice.stability[:, LOW] >= options.min_stability)
            if options.top != "all":
                keep &= lattice.intents.lengths > 0
            return replace(lattice, eligible=np.flatnonzero(keep))
    budget = Budget.of(options.effort, events, SEARCH_STEPS_PER_EVENT, advice)
    return Search(traces, options, min_support, budget).run()
