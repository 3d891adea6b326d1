"""The stored model: estimates for new rows, and the remaining time of running cases."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import polars as pl
from pydantic import Field

from ..array_files import read_arrays, write_arrays
from ..arrays import Arrays, Floats
from ..errors import ModelError
from ..logs.files.sources import Source
from ..logs.states import States
from ..models.base import Frozen
from ..models.names import unused
from ..notes import remark
from ..storage import store
from .dataset_tasks import DatasetColumns
from .fitted import Fitted
from .history import History
from .log_tasks import LogColumns
from .remaining import Outlook
from .steps import HOUR, predicted_steps


class _Stored(Frozen):
    arrays_sha256: str
    fields: dict[str, Any]


class DurationModel(Frozen):
    columns: Annotated[DatasetColumns | LogColumns, Field(discriminator="kind")]
    fitted: Fitted
    # Only for the durations of a log's activities.
    outlook: Outlook | None = None

    def apply(self, data: Source) -> pl.DataFrame:
        """The rows or events, each with `estimate`, its 80% interval `low` to `high`, and its parts."""
        rows, tasks = self.columns.read(data, needs_time=isinstance(self.fitted.bands[0].estimator, History))
        for note in self.fitted.fallbacks(tasks, "row"):
            remark(note)
        added = self.fitted.explain(tasks)
        moved = {name: unused(name, rows.columns) for name in added.columns if name in rows.columns}
        for old, new in moved.items():
            remark(f"the data has a column `{old}` of its own, which is now `{new}`")
        return rows.rename(moved).hstack(added)

    def remaining_seconds(self, states: States, suffixes: Sequence[Sequence[str]]) -> Floats:
        """For each state, the work and the waiting of its suffix. Later events of the case play no part."""
        if not self.outlook or not isinstance(self.columns, LogColumns):
            raise ModelError(
                "these durations are not those of a log's activities, so they add up to no remaining time",
                "make the `durations` block from a log, and leave out `target`",
                option="durations",
            )
        if not any(map(len, suffixes)):
            return np.zeros(len(suffixes))
        steps, owner = predicted_steps(states, suffixes)
        hours = np.bincount(owner, self.outlook.hours(steps, self.columns, self.fitted), len(suffixes))
        return np.maximum(hours * float(HOUR), 0)

    def save(self, folder: Path) -> None:
        shelf: Arrays = {}
        fields = self.model_dump(mode="json", context=shelf)
        store(folder, "durations", _Stored(arrays_sha256=write_arrays(folder, shelf), fields=fields))


def load_durations(model: dict[str, Any], folder: Path) -> DurationModel:
    stored = _Stored.model_validate(model)
    return DurationModel.model_validate(stored.fields, context=read_arrays(folder, stored.arrays_sha256))
