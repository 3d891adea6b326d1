"""No model sees the future or the held-out cases, and the reported scores are those that `apply` gives."""

import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from rapidfuzz.distance import DamerauLevenshtein
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from caseloom.runtimes import load
from caseloom.runtimes.models.base import Auto
from caseloom.runtimes.models.log_options import After, End
from caseloom.runtimes.models.predictor_options import NGram, PredictorOptions
from caseloom.runtimes.prediction import learn_predictor
from caseloom.runtimes.prediction.features import features_of
from tests.runtimes.prediction.support import every_prefix, frame_of, held_out, learn, log_of
from tests.support import files_of


def changed(frame, where):
    """Another activity, time and attributes on the chosen rows."""
    news = {
        "activity": pl.lit("other"),
        "time": pl.col("time") + timedelta(days=40),
        "amount": 1000 - pl.col("amount"),
        "channel": pl.lit("fax"),
        "resource": pl.lit(None, pl.String),
    }
    return frame.with_columns(
        pl.when(where).then(new).otherwise(name).alias(name) for name, new in news.items()
    )


def test_later_events_do_not_change_the_prediction_for_a_prefix(predictor, frame):
    model, results = predictor.model, []
    for events in (frame, changed(frame, pl.int_range(pl.len()).over("case") >= 3)):
        features = features_of(log_of(events), model.settings.vocabulary)
        rows = np.flatnonzero(features.states.position <= 3)
        forecast = model.forecast(features, rows, idle := np.zeros(len(rows)))
        figures = (
            each(features, rows, idle, forecast) for each in (model.remaining_days, model.breach_probability)
        )
        results.append(
            [forecast.suffixes, forecast.probability.tolist(), *(each.tolist() for each in figures)]
        )
    assert results[0] == results[1]


def test_held_out_cases_do_not_change_the_models_bytes(predictor, frame, options, tmp_path):
    is_held_out = pl.col("case").is_in(held_out(frame)["case"].to_list())
    other = learn(changed(frame, is_held_out & (pl.col("activity") != "check")), **options)
    predictor.model.save(tmp_path / "first")
    other.model.save(tmp_path / "second")
    assert files_of(tmp_path / "first") == files_of(tmp_path / "second")
    assert other.metrics.accuracy < predictor.metrics.accuracy


def test_the_limits_of_open_cases_are_not_stored(frame):
    log = log_of(frame, finished=Auto())
    assert log.reading.open_below
    assert not learn_predictor(log).model.settings.reading.open_below


def test_apply_on_cut_off_cases_reproduces_the_scores(predictor, frame, options, tmp_path):
    predictor.save(tmp_path)
    cases, deadline = held_out(frame), options["deadline"]
    traces = cases.partition_by("case", as_dict=True)
    hits, open_hits, similarities, errors, chances, late = ([] for _ in range(6))
    for row in load(tmp_path).apply(every_prefix(cases)).iter_rows(named=True):
        case, length = row["case"].split("/")
        length, activities, times = (
            int(length),
            *(traces[case,][name].to_list() for name in ("activity", "time")),
        )
        stop = activities.index(options["until"]) if "until" in options else len(times) - 1
        rest = activities[length:]
        hits.append(row["next"] == (rest[0] if rest else None))
        if rest and length > 1:
            open_hits.append(hits[-1])
        if rest:
            similarities.append(DamerauLevenshtein.normalized_similarity(json.loads(row["suffix"]), rest))
        if length <= stop:
            errors.append(abs(row["remaining_days"] - (times[stop] - times[length - 1]) / timedelta(days=1)))
        if length <= stop and times[length - 1] - times[0] <= deadline:
            chances.append(row["breach_probability"])
            late.append(times[stop] - times[0] > deadline)
    warned = np.array(chances) >= 0.5
    expected = {
        "accuracy": np.mean(hits),
        "accuracy_open": np.mean(open_hits),
        "suffix_similarity": np.mean(similarities),
        "remaining_mae_days": np.mean(errors),
        "breach_auc": roc_auc_score(late, chances),
        "breach_precision": precision_score(late, warned),
        "breach_recall": recall_score(late, warned),
    }
    assert {name: getattr(predictor.metrics, name) for name in expected} == pytest.approx(expected, abs=1e-5)


def test_the_scores_by_length_add_up(predictor):
    table = predictor.by_prefix_length
    assert table.columns == [
        "length",
        "prefixes",
        "accuracy",
        "baseline",
        "suffix_similarity",
        "remaining_mae_days",
    ]
    for name in ("accuracy", "baseline"):
        assert np.average(table[name], weights=table["prefixes"]) == pytest.approx(
            getattr(predictor.metrics, name), abs=1e-5
        )


@pytest.mark.parametrize("moment", [End(), After(activities=("ship",))])
def test_an_attribute_is_not_read_before_it_is_known(frame, moment):
    log = log_of(frame.drop("channel", "resource"), known={"amount": moment})
    rows = learn_predictor(log).model.apply(
        frame.filter(pl.col("activity").is_in(["receive", "check", "approve"]))
    )
    is_large = frame.group_by("case", maintain_order=True).first()["amount"] > 50
    assert 0.35 < ((rows["next"] == "audit") == is_large).mean() < 0.65


def test_an_attribute_that_gives_the_end_away_gets_a_warning(default):
    frame = frame_of(*["aby", "abn"] * 60).with_columns(outcome=pl.col("activity").last().over("case"))
    (warning,) = learn(frame, model=NGram()).warnings
    assert warning.message.startswith("`outcome` seems to be filled in afterwards")
    assert not learn(frame, model=NGram(), ignore=("outcome",)).warnings
    assert not default.warnings


def test_held_out_cases_that_end_differently_get_a_warning():
    (warning,) = learn(frame_of(*["abc"] * 90, *["ab"] * 30), model=NGram()).warnings
    assert warning.kind == "holdout"


def test_private_and_ignored_columns_do_not_reach_the_model(frame, tmp_path):
    log = log_of(frame, private=("channel",))
    learn_predictor(log, PredictorOptions(ignore=("resource",))).save(tmp_path)
    assert [each.name for each in load(tmp_path).settings.vocabulary.attributes] == ["amount"]
    assert not any(b"letter" in content for content in files_of(tmp_path).values())
