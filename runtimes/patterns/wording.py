"""Puts patterns into words."""

import numpy as np

from .concepts import PatternList
from .fields import Category, shown
from .sets import Ints, Sets
from .traces import Encoded, Projection, Trait

BETWEEN_PATTERNS = "; "
TOP, BOTTOM = "(any case)", "(no case)"


def in_words(patterns: PatternList, projection: Projection, cases: Encoded) -> list[str]:
    states = _most_specific(patterns.states, cases.traces.broader)
    # A phrase is what a state says of one field. Many states share each, so it is worded once.
    fields = np.array([field for field, _ in cases.vocabulary], np.int64)[states.items]
    starts = np.flatnonzero(np.diff(states.owners << 32 | fields, prepend=-1))
    phrases, numbers = Sets(np.append(starts, len(fields)), states.items).distinct()
    words = [_phrase([cases.vocabulary[each] for each in traits], projection) for traits in phrases.tuples()]

    said = Sets(np.searchsorted(starts, states.offsets), numbers.astype(np.uint32))
    is_run = fields[starts] == len(projection.fields)
    form = "{}{}" if _is_bare(projection) else "[{}]{}"
    texts = map(form.format, said.where(~is_run).texts(words, ", "), said.where(is_run).texts(words, ""))
    return patterns.sequences.texts(list(texts), " later " if projection.gaps else " then ")


def _most_specific(states: Sets, broader: Ints) -> Sets:
    """The states without the traits that follow from their others."""
    owners, implied = states.owners << 32, broader[states.items]
    is_specific = np.ones(len(owners), np.bool_)
    is_specific[np.searchsorted(owners | states.items, (owners | implied)[implied >= 0])] = False
    return states.where(is_specific)


def _is_bare(projection: Projection) -> bool:
    """Whether a state is a single name, such as an activity."""
    return len(projection.fields) == 1 and isinstance(projection.fields[0], Category)


def _phrase(traits: list[Trait], projection: Projection) -> str:
    field, texts = traits[0][0], [text for _, text in traits]
    if projection.repeats and field == len(projection.fields):
        span = projection.repeats.span(texts)
        return " (once)" if span in ("1", "at most 1") else f" ({span} times)"
    return shown(texts[0]) if _is_bare(projection) else projection.fields[field].words(texts)
