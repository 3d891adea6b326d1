"""Reads a run of traces at once, if they are written as plainly as nearly all tools write them.

Most tags of a log repeat, so only the distinct ones are parsed, and their nesting is checked with sums.
Whatever is not plain is left to the XML parser.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..columns import HIDDEN
from .limits import MAX_LINE, require_modest_table
from .raw import LINE

TRACE = f"{HIDDEN}trace"
TRACE_END = b"</trace>"
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}
_SPACE = r"(?:[ \t\n]|\r\n)*"
_TEXT = rf'"(?:[^"&\x00-\x1f\x{{fffe}}\x{{ffff}}]|{"|".join(_ENTITIES)})*"'
_ATTRIBUTE = rf"(?:string|date|int|float|boolean|id) key={_TEXT} value={_TEXT} ?/"
_PLAIN = rf"^(?:{_ATTRIBUTE}|/?trace|/?event)>{_SPACE}$"
# For each tag that is no attribute: how it changes the depth, and the depth that it must lead to.
_NESTING = {"trace>": (1, 1), "event>": (1, 2), "/event": (-1, 1), "/trace": (-1, 0)}


@dataclass(frozen=True)
class Block:
    """`TRACE` counts from 0 in the block, and `LINE` counts line ends from its start."""

    events: pl.DataFrame
    traces: pl.DataFrame
    lines: int
    values: int


def read_plain_traces(data: bytes, file: str) -> Block | None:
    """The result holds if `data` is UTF-8 and starts between two traces."""
    if not data.endswith(TRACE_END):
        return None
    try:
        pieces = pl.Series([data]).cast(pl.String).str.split("<").explode()
    except pl.exceptions.PolarsError:
        return None
    lead, tags = pieces.head(1), pieces.slice(1)
    distinct = tags.unique(maintain_order=True)
    is_plain = distinct.str.contains(_PLAIN) & (distinct.str.len_bytes() < MAX_LINE)
    if not (lead.str.contains(f"^{_SPACE}$").all() and is_plain.all()):
        return None
    codes = tags.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.intp)
    heads = distinct.str.head(6)
    step, wanted = (
        heads.replace_strict({tag: pair[side] for tag, pair in _NESTING.items()}, default=0)
        .to_numpy()
        .astype(np.int8)[codes]
        for side in (0, 1)
    )
    depth = np.cumsum(step, dtype=np.int8)
    if depth[-1] or not np.where(step == 0, depth > 0, depth == wanted).all():
        return None
    breaks = distinct.str.count_matches("\n", literal=True).to_numpy()[codes]
    lines = np.cumsum(breaks, dtype=np.int64) + lead[0].count("\n")
    trace_tags, event_tags = (np.flatnonzero((step == 1) & (depth == level)) for level in (1, 2))
    attributes = _Attributes(distinct, file)
    traces, events = (
        attributes.table(codes, np.flatnonzero((step == 0) & (depth == level)), opening)
        for level, opening in ((1, trace_tags), (2, event_tags))
    )
    events.append(pl.Series(LINE, lines[event_tags] - breaks[event_tags], pl.UInt32))
    events.append(pl.Series(TRACE, np.searchsorted(trace_tags, event_tags) - 1, pl.UInt32))
    traces.append(pl.Series(TRACE, np.arange(len(trace_tags)), pl.UInt32))
    return Block(pl.DataFrame(events), pl.DataFrame(traces), int(lines[-1]), int((step == 0).sum()))


class _Attributes:
    """The keys and values of the distinct tags."""

    def __init__(self, tags: pl.Series, file: str) -> None:
        fields = tags.str.split_exact('"', 3).struct.unnest()
        keys, values = (fields.to_series(place).str.replace_many(_ENTITIES) for place in (1, 3))
        self.file = file
        self.keys = keys.drop_nulls().unique(maintain_order=True)
        self.key_of = keys.cast(pl.Enum(self.keys)).to_physical().fill_null(0).to_numpy()
        # The last one stands for a missing value.
        self.values = values.extend_constant(None, 1).rechunk()

    def table(
        self, codes: NDArray[np.intp], tags: NDArray[np.intp], opening: NDArray[np.intp]
    ) -> list[pl.Series]:
        """A row for each opening tag, with the attribute `tags` that follow it. Keys come as first met."""
        counts = np.diff(np.searchsorted(tags, opening), append=len(tags))
        codes = codes[tags]
        keys = self.key_of[codes]
        used = pl.Series(keys).unique(maintain_order=True).to_numpy()
        require_modest_table(len(opening), len(used), len(tags), self.file)
        place = np.zeros(len(self.keys), np.intp)
        place[used] = np.arange(len(used))
        cells = np.full((len(used), len(opening)), len(self.values) - 1, np.uint32)
        cells[place[keys], np.repeat(np.arange(len(opening)), counts)] = codes
        return [
            self.values.gather(pl.Series(row)).alias(self.keys[key])
            for key, row in zip(used.tolist(), cells, strict=True)
        ]
