"""Puts concepts in order: by delta, then support, then their patterns as text."""

from typing import Literal

import numpy as np

from .concepts import Concepts, direct_parents
from .sets import Ints, Sets
from .wording import BETWEEN_PATTERNS, BOTTOM, TOP, Wording


def ranked(found: Concepts, wording: Wording, top: int | Literal["all"]) -> tuple[Concepts, list[str]]:
    """The first `top` concepts, with their parents, and each one in words."""
    texts = [wording.of_pattern(pattern) for pattern in found.patterns]
    by_text = sorted(range(len(texts)), key=texts.__getitem__)
    texts = [texts[number] for number in by_text]
    intents = _renumbered(found.intents, np.array(by_text, np.int64))
    keys = list(zip((-found.delta).tolist(), (-found.support).tolist(), intents.tuples(), strict=True))
    best = sorted(range(len(keys)), key=keys.__getitem__)[: None if top == "all" else top]
    words = [
        BETWEEN_PATTERNS.join([texts[number] for number in intent]) or (TOP if support else BOTTOM)
        for _, support, intent in map(keys.__getitem__, best)
    ]
    order = np.array(best, np.int64)
    extents, support = found.extents.take(order), found.support[order]
    if found.parents:
        parents = _renumbered(found.parents.take(order), order)
    else:
        parents = direct_parents(extents, support, len(wording.cases.traces.weights))
        parents = _renumbered(parents, np.arange(len(order)))
    patterns = [found.patterns[number] for number in by_text]
    kept = Concepts(
        extents, support, found.delta[order], found.stability[order], patterns, intents.take(order), parents
    )
    return kept, words


def _renumbered(sets: Sets, order: Ints) -> Sets:
    """Each item becomes its place in `order`, and each set is sorted."""
    pairs = sets.owners << 32 | np.argsort(order)[sets.items]
    return Sets(sets.offsets, np.sort(pairs).astype(np.uint32))
