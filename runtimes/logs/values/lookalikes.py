"""Points out values that were probably meant to be one, such as `North` and `north`. They stay apart."""

import polars as pl

from ...models.names import folded

# A column with more distinct values than this, or longer ones, holds free text or ids.
MAX_LABELS = 500
_LONGEST = 200
_FREE_TEXT = ""


def labels_of(text: pl.Series) -> frozenset[str]:
    """The distinct values, or a mark if there are too many or long ones."""
    first = text.head(20 * MAX_LABELS).unique().drop_nulls()
    distinct = first if len(first) > MAX_LABELS else text.unique().drop_nulls()
    is_free_text = len(distinct) > MAX_LABELS or (distinct.str.len_bytes() > _LONGEST).any()
    return frozenset([_FREE_TEXT] if is_free_text else distinct)


def lookalike_notes(name: str, labels: frozenset[str]) -> list[str]:
    seen: dict[str, str] = {}
    for label in sorted(labels) if len(labels) <= MAX_LABELS and _FREE_TEXT not in labels else ():
        plain = folded(label).rstrip(". ")
        # In a short code, letter case often does mean something.
        if len(plain) > 2 and seen.setdefault(plain, label) != label:
            return [f'`{name}` has both "{seen[plain]}" and "{label}", which count as different values']
    return []
