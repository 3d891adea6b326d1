"""Each row of a dataset is a task."""

from typing import Literal

import polars as pl

from ..errors import DataError
from ..logs import Dataset, reread_dataset
from ..logs.files.sources import Source
from ..logs.holdout import ranks
from ..logs.vetting.identifiers import is_identifier
from ..models.base import Auto, Frozen
from ..models.duration_options import DurationOptions
from ..models.expressions import Expression, columns_of
from ..models.log_options import DatasetReading, Last, LatestBy
from ..models.names import match_name, resolve_columns
from ..wording import listing
from .tasks import Examples, Tasks, as_target, make_tasks, refuse_target, tied_to


class DatasetColumns(Frozen):
    kind: Literal["dataset"] = "dataset"
    reading: DatasetReading
    target: str
    actor: str | None
    item: str | None
    context: Expression | None
    features: tuple[str, ...]
    time: str | None

    @property
    def by_time(self) -> bool:
        return isinstance(self.reading.options.holdout, LatestBy | Last)

    def examples(self, dataset: Dataset, rows: pl.DataFrame) -> Examples:
        holdout = self.reading.options.holdout
        by = resolve_columns([holdout.by], dataset.columns)[0] if isinstance(holdout, LatestBy) else None
        return Examples(
            self._tasks(dataset, rows), as_target(rows[self.target]), ranks(rows[by]) if by else None
        )

    def read(self, data: Source, *, needs_time: bool) -> tuple[pl.DataFrame, Tasks]:
        """New rows as they are shown, and their tasks."""
        options, roles = self.reading.options, [name for name in (self.actor, self.item) if name]
        computed = [*self.features, *(columns_of(self.context) if self.context else ())]
        computed += [self.time] if self.time and needs_time else []
        sources = [used for expression in options.derive.values() for used in columns_of(expression)]
        typed = {match_name(name, self.reading.types) for name in (*computed, *sources, *options.private)}
        # Numbered actors and items are only labels, so a new one need not be a number.
        labels = {name for name in roles if name not in typed and self.reading.types.get(name) == "number"}
        types = {name: kind for name, kind in self.reading.types.items() if name in (*typed, *roles)}
        reading = self.reading.model_copy(update={"types": types | dict.fromkeys(labels, "text")})
        dataset = reread_dataset(data, reading, needed=[*roles, *computed])
        shown = [_numbered(each) if each.name in labels else each for each in dataset.rows]
        return pl.DataFrame([each for each in shown if each.name in dataset.columns]), self._tasks(
            dataset, dataset.rows
        )

    def _tasks(self, dataset: Dataset, rows: pl.DataFrame) -> Tasks:
        actor, item, time = (
            rows[name] if name and name in rows.columns else None
            for name in (self.actor, self.item, self.time)
        )
        context = dataset.evaluator.evaluate(self.context, rows, "context") if self.context else None
        return make_tasks(
            rows.height, [actor, item, context], {name: rows[name] for name in self.features}, time
        )


def _numbered(labels: pl.Series) -> pl.Series:
    numbers = labels.cast(pl.Int64, strict=False)
    return numbers if numbers.cast(pl.String).equals(labels) else labels


def dataset_columns(dataset: Dataset, options: DurationOptions, notes: list[str]) -> DatasetColumns:
    rows, known = dataset.training, dataset.columns
    (target,) = resolve_columns([options.target], known)
    actor, item = (name and resolve_columns([name], known)[0] for name in (options.actor, options.item))
    context = options.context and dataset.evaluator.resolve(options.context, rows)
    in_context = columns_of(context) if context else []
    derived = {
        name: [match_name(used, known) or used for used in columns_of(expression)]
        for name, expression in dataset.reading.options.derive.items()
    }
    if isinstance(options.features, Auto):
        taken = {actor, item, *in_context, *tied_to(target, derived, upstream=True)}
        features = [
            name
            for name in known
            if name not in taken and not rows[name].dtype.is_temporal() and not is_identifier(rows[name])
        ]
        if features:
            notes.append(f"took {listing(features)} as known beforehand; `features` chooses others")
    else:
        features = resolve_columns(options.features, known)
    refuse_target(
        {"actor": [actor], "item": [item], "context": in_context, "features": features}, target, derived
    )
    return DatasetColumns(
        reading=dataset.reading,
        target=target,
        actor=actor,
        item=item,
        context=context,
        features=tuple(features),
        time=_time_column(dataset, options, in_context),
    )


def _time_column(dataset: Dataset, options: DurationOptions, in_context: list[str]) -> str | None:
    rows, holdout = dataset.rows, dataset.reading.options.holdout
    if isinstance(options.time, Auto):
        by = resolve_columns([holdout.by], dataset.columns) if isinstance(holdout, LatestBy) else []
        ordered = [name for name in by if rows[name].dtype != pl.String]
        return next(iter([*ordered, *(name for name in in_context if rows[name].dtype.is_temporal())]), None)
    name = options.time and resolve_columns([options.time], dataset.columns)[0]
    if name and rows[name].dtype == pl.String:
        raise DataError(
            f"`{name}` holds neither dates nor numbers, so it cannot order the rows", option="time"
        )
    return name
