"""Stores concepts, and finds the cases in new data that show them."""

from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import polars as pl
from pydantic import Field, model_validator

from ..logs import reread_dataset, reread_log
from ..logs.files.sources import Source
from ..models.base import Frozen
from ..models.log_options import DatasetReading, LogReading
from .concepts import PatternList
from .inputs import CaseRows
from .matching import extents_in
from .sets import Sets, transposed
from .traces import Projection, Trait

# Places in another list, with spaces between them. A lattice has too many for a line each.
Numbers = Annotated[str, Field(pattern=r"^([0-9]{1,9}( [0-9]{1,9})*)?$")]


def packed(sets: Sets) -> tuple[str, ...]:
    return tuple(sets.texts(list(map(str, range(int(sets.items.max(initial=0)) + 1))), " "))


def _unpacked(lines: tuple[str, ...]) -> Sets:
    return Sets.of([list(map(int, line.split())) for line in lines])


class PatternModel(Frozen):
    """What `patterns` stores: all that is needed to find its concepts in new cases."""

    log: LogReading | None = None
    dataset: DatasetReading | None = None
    projection: Projection
    traits: tuple[Trait, ...]
    states: tuple[Numbers, ...]
    patterns: tuple[Numbers, ...]
    # The patterns of the concepts with ids 1, 2 and so on, without the bottom one, which no case shows.
    concepts: tuple[Numbers, ...]

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.log is None) == (self.dataset is None) or "" in self.states or "" in self.patterns:
            raise ValueError("the model is incomplete")
        return self

    def unpack(self) -> tuple[PatternList, Sets]:
        states, patterns, intents = map(_unpacked, (self.states, self.patterns, self.concepts))
        for sets, count in ((states, len(self.traits)), (patterns, states.size), (intents, patterns.size)):
            if (sets.items >= count).any():
                raise ValueError("the model refers to something that it lacks")
        return PatternList(patterns, states), intents

    def apply(self, data: Source) -> pl.DataFrame:
        """A row for each case and each concept that it shows. A dataset's rows are numbered from 1."""
        needed = [field.column for field in self.projection.fields]
        if self.log:
            log = reread_log(data, self.log, needed)
            cases, ids = CaseRows.of_log(log), log.cases["case"]
        else:
            assert self.dataset
            dataset = reread_dataset(data, self.dataset, needed)
            cases = CaseRows.of_rows(dataset, dataset.rows)
            numbers = pl.int_range(1, dataset.rows.height + 1, eager=True)
            ids = (dataset.rows["case"] if "case" in dataset.columns else numbers).cast(pl.String)
        encoded = cases.encoded(self.projection)
        extents = extents_in(encoded, list(self.traits), *self.unpack())
        shown: Sets = transposed(extents, len(encoded.traces.weights)).take(encoded.trace_of_case)
        return pl.DataFrame({"case": ids.gather(shown.owners), "concept": shown.items.astype(np.int64) + 1})


def load_patterns(stored: dict[str, Any], _: Path) -> PatternModel:
    model = PatternModel.model_validate(stored)
    model.unpack()
    return model
