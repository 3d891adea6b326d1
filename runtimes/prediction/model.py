"""A built predictor: how it is stored, loaded and applied to running cases."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ..array_files import read_arrays, write_arrays
from ..arrays import Arrays, Floats, Indices
from ..logs import reread_log
from ..logs.files.sources import Source
from ..models.base import Frozen
from ..notes import remark
from ..storage import damaged, load, store
from ..wording import counted, listing
from .as_of import log_as_of, moment_of
from .features import Features, features_of
from .forecasts import Forecast, Forecaster, Settings

_DURATIONS_FOLDER = "durations"


class _Stored(Frozen):
    settings: Settings
    arrays_sha256: str
    has_durations: bool


@dataclass(frozen=True, eq=False)
class PredictorModel(Forecaster):
    def apply(self, data: Source, *, as_of: str | datetime | None = None) -> pl.DataFrame:
        """A row for each case, right after its last event or else at the time `as_of` (ISO 8601)."""
        features, rows, idle = self._running_cases(data, as_of)
        forecast = self.forecast(features, rows, idle)
        lists = {each: json.dumps(self.names(each), ensure_ascii=False) for each in set(forecast.suffixes)}
        days = self.remaining_days(features, rows, idle, forecast)
        chance = self.breach_probability(features, rows, idle, forecast)
        return self._next_steps(features, forecast).with_columns(
            suffix=pl.Series([lists[each] for each in forecast.suffixes]),
            remaining_days=pl.Series(days.round(6), nan_to_null=True),
            breach_probability=pl.Series(chance.round(6), nan_to_null=True),
        )

    def next_activities(self, data: Source, *, as_of: str | datetime | None = None) -> pl.DataFrame:
        """Only the columns `case`, `next` and `probability` of `apply`, which is quicker."""
        features, rows, idle = self._running_cases(data, as_of)
        return self._next_steps(features, self.forecast(features, rows, idle, steps=1))

    def _running_cases(self, data: Source, as_of: str | datetime | None) -> tuple[Features, Indices, Floats]:
        """With each case's last row, and its idle days."""
        reading, vocabulary = self.settings.reading, self.settings.vocabulary
        moment = None if as_of is None else moment_of(as_of, reading.options.zone)
        log = reread_log(data, reading, needed=[each.name for each in vocabulary.attributes])
        log, idle = log_as_of(log, moment) if moment else (log, np.zeros(log.cases.height))
        features, rows = features_of(log, vocabulary), log.offsets[1:] - 1
        for note in unknown_names(features, rows):
            remark(note)
        return features, rows, idle

    def _next_steps(self, features: Features, forecast: Forecast) -> pl.DataFrame:
        return features.states.log.cases.select(
            "case",
            next=pl.Series([*self.settings.vocabulary.activities, None]).gather(forecast.next),
            probability=pl.Series(forecast.probability.round(4)),
        )

    def save(self, folder: Path) -> None:
        flat = {
            f"{part}/{name}": each for part, arrays in self.parts.items() for name, each in arrays.items()
        }
        checksum = write_arrays(folder, flat)
        stored = _Stored(settings=self.settings, arrays_sha256=checksum, has_durations=bool(self.durations))
        store(folder, "predictor", stored)
        if self.durations:
            self.durations.save(folder / _DURATIONS_FOLDER)


def load_predictor(model: dict[str, Any], folder: Path) -> PredictorModel:
    stored = _Stored.model_validate(model)
    parts: dict[str, Arrays] = {}
    for key, array in read_arrays(folder, stored.arrays_sha256).items():
        part, name = key.split("/")
        parts.setdefault(part, {})[name] = array
    if not stored.has_durations:
        return PredictorModel(stored.settings, parts)
    from ..durations import DurationModel

    if not isinstance(durations := load(folder / _DURATIONS_FOLDER), DurationModel):
        raise damaged(folder)
    return PredictorModel(stored.settings, parts, durations)


def unknown_names(features: Features, rows: Indices) -> list[str]:
    """Notes on the activities, and on the categories at `rows`, that the model has not learned."""
    log, vocabulary = features.states.log, features.vocabulary
    notes: list[str] = []
    if unknown := [name for name in log.activities if name not in vocabulary.activities]:
        events = counted(int((features.codes > vocabulary.end).sum()), "event")
        notes.append(f"the model passes over {events} of activities that it has not seen: {listing(unknown)}")
    rare = [
        f"`{attribute.name}` ({counted(len(np.unique(features.states.case[rows[is_rare]])), 'case')})"
        for attribute, codes in zip(vocabulary.categories, features.categories[rows].T, strict=True)
        if (is_rare := codes == len(attribute.values)).any()
    ]
    if rare:
        notes.append(f"new or rare values count as one other value in {', '.join(rare)}")
    return notes
