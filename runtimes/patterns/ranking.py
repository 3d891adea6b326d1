"""Puts concepts in order: by delta, then support, then their patterns as text."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..models.pattern_options import ConceptOptions
from .concepts import Concepts
from .hierarchy import parents_among
from .limits import require_printable
from .traces import Encoded, Projection
from .wording import BETWEEN_PATTERNS, BOTTOM, TOP, in_words


def ranked(
    found: Concepts, projection: Projection, cases: Encoded, options: ConceptOptions
) -> tuple[Concepts, list[str]]:
    """The first `top` concepts, with their parents, and each one in words."""
    texts = in_words(found.patterns, projection, cases)
    places = sorted(range(len(texts)), key=texts.__getitem__)
    texts, by_text = [texts[place] for place in places], np.array(places, np.int64)
    intents = found.intents.renumbered(by_text)
    keys = list(zip((-found.delta).tolist(), (-found.support).tolist(), intents.tuples(), strict=True))
    eligible: Iterable[int] = range(len(keys)) if found.eligible is None else found.eligible.tolist()
    best = sorted(eligible, key=keys.__getitem__)[: None if options.top == "all" else options.top]
    order = np.array(best, np.int64)
    require_printable(int(intents.sums(np.fromiter(map(len, texts), np.int64))[order].sum()), options)
    kept = replace(found, intents=intents).take(order)
    words = [
        text or (TOP if support else BOTTOM)
        for text, support in zip(
            kept.intents.texts(texts, BETWEEN_PATTERNS), kept.support.tolist(), strict=True
        )
    ]
    parents = parents_among(found, order, len(cases.traces.weights))
    used, intents = kept.intents.compacted()
    return replace(kept, patterns=found.patterns.take(by_text[used]), intents=intents, parents=parents), words
