"""Learns a predictor from a log's training cases, and scores it on the held-out ones."""

import os
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from ..arrays import Arrays
from ..errors import DataError
from ..extras import require_extra
from ..logs import Log
from ..logs.reports import write_report
from ..logs.states import States
from ..logs.vetting.hindsight import hindsight_lints
from ..logs.vetting.shifts import different_endings
from ..models.base import Auto
from ..models.log_options import AllFinished, LogReading
from ..models.names import require_activities
from ..models.predictor_options import Boosted, Lstm, NGram, PredictorOptions, PrefixTreeGuide
from ..results import Lint, Result
from ..threads import one_thread_for_matrices
from ..wording import counted
from .blend import GUIDE_TOP, Blend, Weights, learn_blend, learn_boosted, single
from .features import features_of
from .forecasts import Settings, deadline_days
from .idling import learn_waits
from .lessons import Lessons
from .model import PredictorModel, unknown_names
from .ngram import count_ngrams
from .outcomes import Outcomes
from .prefix_tree import grow_tree
from .scoring import by_prefix_length, commonest_successors, metrics_of, score_prefixes
from .timing import learn_breach, learn_remaining
from .vocabulary import Vocabulary, learn_vocabulary

if TYPE_CHECKING:
    from ..durations import Durations


@dataclass(frozen=True, kw_only=True, eq=False)
class Predictor(Result):
    model: PredictorModel
    by_prefix_length: pl.DataFrame

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        write_report(self.by_prefix_length, folder / "by_prefix_length.csv")


def learn_predictor(
    log: Log, options: PredictorOptions | None = None, *, durations: "Durations | None" = None
) -> Predictor:
    options, training = options or PredictorOptions(), log.training
    _require_fit(log, options)
    notes: list[str] = []
    vocabulary = learn_vocabulary(training, options, notes)
    lessons = Lessons(Outcomes(features_of(training, vocabulary), options.until), options.seed)
    scored = Outcomes(features_of(log.scoring, vocabulary), options.until)
    if not len(lessons.rows):
        raise DataError("every training case is open and has one event, so there is nothing to learn")
    if durations:
        # A model that cannot add up a remaining time says so now, and not after the training.
        durations.model.remaining_seconds(States(log, lessons.rows[:0], lessons.rows[:0]), [])
    with one_thread_for_matrices(), ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            weights, parts = _learn_parts(lessons, options, pool)
        finally:
            # After an interrupt or an error, the trees that have not begun are not waited for.
            pool.shutdown(cancel_futures=True)
    settings = Settings(
        options=options,
        reading=_for_running_cases(log.reading),
        vocabulary=vocabulary,
        weights=weights,
        longest=int(np.diff(training.offsets).max()),
    )
    model = PredictorModel(settings, parts, durations.model if durations else None)
    notes += _about(model, lessons)
    notes += (f"in scoring, {each}" for each in unknown_names(scored.features, np.zeros(0, np.int64)))
    prefixes = score_prefixes(model, scored, commonest_successors(lessons), notes)
    return Predictor(
        metrics=metrics_of(prefixes, has_deadline=options.deadline is not None),
        notes=tuple(notes),
        warnings=_lints(log, vocabulary),
        scored_on_training=not log.has_holdout,
        model=model,
        by_prefix_length=by_prefix_length(prefixes),
    )


def _require_fit(log: Log, options: PredictorOptions) -> None:
    if isinstance(options.model, Lstm):
        require_extra("torch", "neural", "`model: lstm`")
    for name in ("until", "deadline", "durations"):
        if getattr(options, name) and not log.has_times:
            raise DataError(f"`{name}` needs a log with times", option=name)
    if options.until:
        require_activities([options.until], log.activities)
        if options.until not in log.training.activities:
            raise DataError(f"only held-out cases have `{options.until}`", option="until")


def _learn_parts(
    lessons: Lessons, options: PredictorOptions, pool: Executor
) -> tuple[Weights, dict[str, Arrays]]:
    has_times = lessons.features.states.log.has_times
    deadline = deadline_days(options)
    jobs = {
        "breach": pool.submit(learn_breach, lessons, deadline) if deadline else None,
        "remaining": pool.submit(learn_remaining, lessons) if has_times else None,
    }
    blend, guide_helps = _learn_next(lessons, options, pool)
    parts = blend.parts | {name: part.arrays for name, job in jobs.items() if job and (part := job.result())}
    parts["overall"] = {"shares": count_ngrams(lessons, lessons.rows, 0).arrays["probabilities"][0]}
    if has_times:
        parts["waits"] = learn_waits(lessons).arrays
    if isinstance(options.guide, PrefixTreeGuide):
        parts["guide"] = grow_tree(lessons, lessons.rows, options.guide.top).arrays
    elif options.guide and guide_helps:
        parts["guide"] = grow_tree(lessons, lessons.rows, GUIDE_TOP).arrays
    return blend.weights, parts


def _learn_next(lessons: Lessons, options: PredictorOptions, pool: Executor) -> tuple[Blend, bool]:
    match options.model:
        case Auto():
            return learn_blend(lessons, pool)
        case Boosted():
            return learn_boosted(lessons, options.model, pool), False
        case NGram():
            return single("ngram", count_ngrams(lessons, lessons.rows, options.model.order).arrays), False
        case Lstm():
            from .lstm_training import learn_lstm

            return single("lstm", learn_lstm(lessons, options.model).arrays), False


def _for_running_cases(reading: LogReading) -> LogReading:
    """Without what was measured on all cases, the held-out ones included. `apply` has no use for it."""
    options = reading.options.model_copy(update={"finished": AllFinished()})
    return reading.model_copy(update={"options": options, "open_below": {}, "case_attributes": ()})


def _lints(log: Log, vocabulary: Vocabulary) -> tuple[Lint, ...]:
    """What would make the scores better, or worse, than the model is on running cases."""
    lints = hindsight_lints(log.training, [each.name for each in vocabulary.attributes])
    return tuple(each for each in (*lints, different_endings(log)) if each)


def _about(model: PredictorModel, lessons: Lessons) -> list[str]:
    options, notes = model.settings.options, list[str]()
    if isinstance(options.model, Auto):
        shares = sorted(model.settings.weights.first.items(), key=lambda each: -each[1])
        notes.append(
            f"`auto` chose {', '.join(f'{name} ({weight:.0%})' for name, weight in shares)}, "
            f"{'with' if 'guide' in model.parts else 'without'} the prefix tree"
        )
    if strays := lessons.outcomes.ends_without_until:
        cases = counted(strays, "training case")
        notes.append(f"remaining time leaves out {cases} that ended without `{options.until}`")
    if "waits" in model.parts and "remaining" not in model.parts and not model.durations:
        notes.append("no training case shows how long it took to finish, so there is no remaining time")
    return notes
