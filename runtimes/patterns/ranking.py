"""Puts concepts in order: by delta, then support, then their patterns as text."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..models.pattern_options import ConceptOptions
from .concepts import Concepts
from .hierarchy import parents_among
from .limits import require_printable
from .wording import BETWEEN_PATTERNS, BOTTOM, TOP, Wording


def ranked(found: Concepts, wording: Wording, options: ConceptOptions) -> tuple[Concepts, list[str]]:
    """The first `top` concepts, with their parents, and each one in words."""
    texts = [wording.of_pattern(pattern) for pattern in found.patterns]
    by_text = sorted(range(len(texts)), key=texts.__getitem__)
    texts = [texts[number] for number in by_text]
    intents = found.intents.renumbered(np.array(by_text, np.int64))
    keys = list(zip((-found.delta).tolist(), (-found.support).tolist(), intents.tuples(), strict=True))
    eligible: Iterable[int] = range(len(keys)) if found.eligible is None else found.eligible.tolist()
    best = sorted(eligible, key=keys.__getitem__)[: None if options.top == "all" else options.top]
    order = np.array(best, np.int64)
    require_printable(int(intents.sums(np.fromiter(map(len, texts), np.int64))[order].sum()), options)
    words = [
        BETWEEN_PATTERNS.join([texts[number] for number in intent]) or (TOP if support else BOTTOM)
        for _, support, intent in map(keys.__getitem__, best)
    ]
    kept = replace(found, intents=intents).take(order)
    parents = parents_among(found, order, len(wording.cases.traces.weights))
    used = np.flatnonzero(np.bincount(kept.intents.items))
    patterns = [found.patterns[by_text[number]] for number in used.tolist()]
    intents = kept.intents.renumbered(used)
    return replace(kept, patterns=patterns, intents=intents, parents=parents), words
