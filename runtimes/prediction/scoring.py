"""Scores a predictor on every prefix of a log's cases."""

import numpy as np
import polars as pl
from rapidfuzz.distance import DamerauLevenshtein
from rapidfuzz.process import cpdist

from ..arrays import NOWHERE, Floats, Indices, Mask, spelled
from ..models.predictor_options import PredictorMetrics
from .forecasts import Forecaster, deadline_days
from .lessons import Lessons
from .outcomes import Outcomes

# The events in all scored suffixes grow with the square of a case's length. Past this, prefixes are sampled.
MAX_SUFFIX_EVENTS = 1_000_000
_WARNING = 0.5


def commonest_successors(lessons: Lessons) -> Indices:
    """For each activity's code. For any other, the commonest of all."""
    counts = np.zeros((lessons.classes, lessons.classes), np.int64)
    np.add.at(counts, (lessons.features.codes[lessons.rows], lessons.outcomes.next[lessons.rows]), 1)
    counts[~counts.any(axis=1)] = counts.sum(axis=0)
    return counts.argmax(axis=1)


def score_prefixes(
    model: Forecaster, outcomes: Outcomes, baseline: Indices, notes: list[str]
) -> pl.DataFrame:
    """A row for each event, with null where a figure does not apply."""
    features, end = outcomes.features, outcomes.features.vocabulary.end
    has_suffix = _with_suffix(outcomes, notes)
    whole, brief = np.flatnonzero(has_suffix), np.flatnonzero(~has_suffix)
    idle = np.zeros(len(has_suffix))
    full = model.forecast(features, whole, idle[whole])
    short = model.forecast(features, brief, idle[brief], steps=1)
    following = np.zeros(len(has_suffix), np.int64)
    similarity, error, chance = np.full((3, len(has_suffix)), np.nan)
    for rows, forecast in ((whole, full), (brief, short)):
        following[rows] = forecast.next
        chance[rows] = model.breach_probability(features, rows, idle[rows], forecast)
    text = spelled(features.codes)
    real = [
        text[row + 1 : last + 1] for row, last in zip(whole.tolist(), outcomes.last_rows[whole], strict=True)
    ]
    similarity[whole] = cpdist(
        full.suffixes, real, scorer=DamerauLevenshtein.normalized_similarity, dtype=np.float64
    )
    error[whole] = np.abs(
        model.remaining_days(features, whole, idle[whole], full) - outcomes.remaining[whole]
    )
    is_labelled, deadline = outcomes.next != NOWHERE, deadline_days(model.settings.options)
    return pl.DataFrame(
        {
            "length": features.states.position,
            "accuracy": _only(is_labelled, following == outcomes.next),
            "accuracy_open": _only(
                outcomes.goes_on & (features.states.position > 1), following == outcomes.next
            ),
            "baseline": _only(is_labelled, baseline[np.minimum(features.codes, end)] == outcomes.next),
            "suffix_similarity": _only(outcomes.finished, similarity),
            "remaining_mae_days": error,
            "chance": chance,
            "breached": outcomes.breached(deadline) if deadline else chance,
        },
        nan_to_null=True,
    )


def _with_suffix(outcomes: Outcomes, notes: list[str]) -> Mask:
    wanted = (outcomes.goes_on & outcomes.finished) | ~np.isnan(outcomes.remaining)
    events = (outcomes.last_rows - np.arange(len(wanted)))[wanted].sum()
    if events <= MAX_SUFFIX_EVENTS:
        return wanted
    sample = wanted & (np.random.default_rng(0).random(len(wanted)) < MAX_SUFFIX_EVENTS / events)
    notes.append(
        f"suffixes and remaining time are scored on {sample.sum():,} random prefixes of {wanted.sum():,}"
    )
    return sample


def _only(applies: Mask, values: Mask | Floats) -> Floats:
    return np.where(applies, values, np.nan)


def metrics_of(prefixes: pl.DataFrame, *, has_deadline: bool) -> PredictorMetrics:
    means = prefixes.drop("length", "chance", "breached").mean().row(0, named=True)
    if not has_deadline:
        return PredictorMetrics(**means)
    late, warned = pl.col("breached") == 1, pl.col("chance") >= _WARNING
    hits = (late & warned).sum()
    positives, negatives = late.sum().cast(pl.Float64), (~late).sum()
    # The Mann-Whitney statistic.
    ahead = pl.col("chance").rank().filter(late).sum() - positives * (positives + 1) / 2
    breach = prefixes.drop_nulls("breached").select(
        breach_auc=ahead / (positives * negatives),
        breach_precision=hits / warned.sum(),
        breach_recall=hits / positives,
    )
    return PredictorMetrics(**means, **breach.fill_nan(None).row(0, named=True))


def by_prefix_length(prefixes: pl.DataFrame) -> pl.DataFrame:
    figures = pl.col("accuracy", "baseline", "suffix_similarity", "remaining_mae_days").mean().round(6)
    return (
        prefixes.drop_nulls("accuracy")
        .group_by("length")
        .agg(pl.len().alias("prefixes"), figures)
        .sort("length")
    )
