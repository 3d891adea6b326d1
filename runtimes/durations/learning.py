"""Learns a duration model on the training rows, and scores it and its rivals on the held-out ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ..arrays import Floats
from ..errors import DataError
from ..logs import Dataset, Log
from ..logs.reports import write_report
from ..models.duration_options import DurationMetrics, DurationOptions, LogDurationOptions, MethodOptions, Svr
from ..progress import report, track
from ..results import Result
from ..threads import one_thread_for_matrices
from ..wording import counted
from .dataset_tasks import DatasetColumns, dataset_columns
from .fitting import Fitting
from .log_tasks import LogColumns, log_columns
from .model import DurationModel
from .remaining import learn_outlook
from .suspects import suspect_durations
from .tasks import Examples

_MAX_ERRORS = 2000


@dataclass(frozen=True, kw_only=True, eq=False)
class Durations(Result):
    model: DurationModel
    # A sample of the scored rows: `actual`, `estimate`, `low`, `high`.
    errors: pl.DataFrame
    # The chosen model, then those compared: `model`, `rmse`, `mae`.
    scores: pl.DataFrame

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        write_report(self.errors, folder / "errors.csv")
        write_report(self.scores, folder / "models.csv")


def learn_durations(
    source: Dataset | Log, options: DurationOptions | LogDurationOptions | None = None
) -> Durations:
    """A dataset takes `DurationOptions`, and a log `LogDurationOptions`."""
    options = options or LogDurationOptions()
    notes: list[str] = []
    columns, training, scoring = _examples(source, options, notes)
    learned = _complete(training, "learned from", notes)
    scored = _complete(scoring, "scored", notes) if source.has_holdout else learned
    fitting = Fitting(learned, columns.by_time, options.seed)
    if not len(scored.target):
        raise DataError("no held-out row has a duration", "filter out such rows, or choose another `holdout`")
    notes += [*suspect_durations(learned.target), *_caps(options, len(learned.target))]

    with one_thread_for_matrices():
        report("learning durations", 0)
        fitted = fitting.fit(options.model, with_intervals=True)
        outlook = None
        if isinstance(source, Log) and isinstance(columns, LogColumns) and not columns.target:
            outlook = learn_outlook(source.training, training, columns, fitted, options.seed)
        actual = pl.Series("actual", scored.target)
        errors = fitted.explain(scored.tasks).select(actual, "estimate", "low", "high")
        compared = [
            (method.kind, *_scores(scored, fitting.fit(method).estimate(scored.tasks)))
            for method in track(options.compare, "comparing models")
        ]
    rmse, mae = _scores(scored, errors["estimate"].to_numpy())
    # The chosen model comes first, and only once.
    others = [row for row, method in zip(compared, options.compare, strict=True) if method != options.model]
    return Durations(
        metrics=DurationMetrics(
            rmse=rmse,
            mae=mae,
            coverage=errors.select(pl.col("actual").is_between("low", "high").mean()).item(),
            **{f"{kind}_rmse": error for kind, error, _ in compared},
        ),
        notes=(*notes, *(fitted.fallbacks(scored.tasks, "scored row") if source.has_holdout else ())),
        scored_on_training=not source.has_holdout,
        model=DurationModel(columns=columns, fitted=fitted, outlook=outlook),
        errors=errors.filter(np.random.default_rng(options.seed).permutation(errors.height) < _MAX_ERRORS),
        scores=pl.DataFrame(
            [(options.model.kind, rmse, mae), *others],
            ["model", "rmse", "mae"],
            orient="row",
        ),
    )


def _examples(
    source: Dataset | Log, options: DurationOptions | LogDurationOptions, notes: list[str]
) -> tuple[DatasetColumns | LogColumns, Examples, Examples]:
    """With the examples to learn from, and those to score."""
    if isinstance(source, Dataset) and isinstance(options, DurationOptions):
        columns = dataset_columns(source, options, notes)
        return columns, columns.examples(source, source.training), columns.examples(source, source.scoring)
    if isinstance(source, Log) and isinstance(options, LogDurationOptions):
        columns = log_columns(source, options, notes)
        return columns, columns.examples(source.training), columns.examples(source.scoring)
    raise TypeError("a dataset takes `DurationOptions`, and a log `LogDurationOptions`")


def _complete(examples: Examples, use: str, notes: list[str]) -> Examples:
    complete = examples.complete()
    if lacking := len(examples.target) - len(complete.target):
        notes.append(
            f"{counted(lacking, 'row')} with no duration {'was' if lacking == 1 else 'were'} not {use}"
        )
    return complete


def _caps(options: MethodOptions, size: int) -> list[str]:
    caps = {each.max_rows for each in (options.model, *options.compare) if isinstance(each, Svr)}
    return [
        f"`svr` learned from a sample of {cap:,} of the {size:,} rows" for cap in sorted(caps) if cap < size
    ]


def _scores(scored: Examples, estimates: Floats) -> tuple[float, float]:
    errors = scored.target - estimates
    return float(np.sqrt(np.mean(errors**2))), float(np.mean(np.abs(errors)))
