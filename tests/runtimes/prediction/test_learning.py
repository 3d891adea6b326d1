import re
import sys
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from caseloom.runtimes import load
from caseloom.runtimes.errors import DataError, LimitError, ModelError, UnknownNameError
from caseloom.runtimes.models.expressions import Call, Constant
from caseloom.runtimes.models.predictor_options import Boosted, Lstm, NGram, PredictorOptions
from caseloom.runtimes.prediction import learn_predictor, scoring
from tests.runtimes.prediction.support import frame_of, learn, lessons_of, log_of

NAN = np.nan
ENDS_WITH_Z = Call(call="ends_with", args=(Constant(value="z"),))


def test_models_that_read_attributes_beat_the_baseline(predictor, options):
    gain = predictor.metrics.accuracy - predictor.metrics.baseline
    assert gain > (-0.02 if isinstance(options.get("model"), NGram) else 0.04)


def test_the_metrics_of_a_known_case():
    result = learn(frame_of("abc", "abc", "abc", "abdc"), model=NGram())
    # After the unknown `d` the model still expects `c`, and the baseline takes the commonest of all.
    assert result.metrics.model_dump(exclude={"remaining_mae_days"}, exclude_unset=True) == pytest.approx(
        {
            "accuracy": 3 / 4,
            "accuracy_open": 1 / 2,
            "suffix_similarity": (2 / 3 + 1 / 2 + 1) / 3,
            "baseline": 2 / 4,
        }
    )
    assert "in scoring, the model passes over 1 event" in result.notes[-1]


@pytest.mark.parametrize("traces", [("a",), ("a", "a"), ("ab", "a"), ("ab", "cd", "ef")])
def test_tiny_logs_build(options, traces):
    result = learn(frame_of(*traces), holdout=None, **options | {"until": None, "deadline": None})
    assert result.scored_on_training
    assert result.metrics.accuracy >= 0.5
    assert result.model.apply(frame_of("a", "xy"), as_of="2024-03-01")["probability"].is_between(0, 1).all()


def test_a_log_without_times_has_no_remaining_time(options):
    log = log_of(frame_of(*["abc"] * 300).drop("time"), time=None)
    result = learn_predictor(log, PredictorOptions(**options | {"until": None, "deadline": None}))
    assert (result.metrics.accuracy, result.metrics.remaining_mae_days) == (1, None)
    row = result.model.apply(frame_of("a").drop("time")).drop("probability").row(0)
    assert row == ("c0", "b", '["b", "c"]', None, None)
    with pytest.raises(DataError, match="without times"):
        result.model.apply(frame_of("a").drop("time"), as_of="2024-01-01")
    with pytest.raises(DataError, match="`deadline` needs a log with times"):
        learn_predictor(log, PredictorOptions(deadline=timedelta(days=1)))


def test_an_open_case_teaches_no_end():
    log = log_of(frame_of(*["ab", "ab", "ab", "abz"] * 10), finished=ENDS_WITH_Z)
    result = learn_predictor(log)
    assert result.model.apply(frame_of("ab"))["next"].item() == "z"
    assert (result.metrics.accuracy, result.metrics.suffix_similarity) == (1, 1)


def test_the_labels_of_open_cases():
    # The log ends on day 6. The cases are 6, 5, 4, 3 and 2 days old then.
    log = log_of(frame_of("abbbz", "ab", "az", "a", "abz"), holdout=None, finished=ENDS_WITH_Z)
    outcomes = lessons_of(log).outcomes
    np.testing.assert_equal(outcomes.remaining, [4, 3, 2, 1, NAN, NAN, NAN, 1, NAN, NAN, 2, 1, NAN])
    np.testing.assert_equal(outcomes.breached(2.5), [1, 1, 1, NAN, NAN, 1, 1, 0, NAN, 1, 0, 0, NAN])
    # Now the fourth is too young to tell, so the fifth, which finished, must not count either.
    np.testing.assert_equal(outcomes.breached(3.5), [1, 1, 1, 1, NAN, 1, 1, 0, *[NAN] * 5])


def test_until_stops_the_clock_at_the_first_occurrence():
    outcomes = lessons_of(log_of(frame_of("aabab", "aaaa"), holdout=None), until="b").outcomes
    np.testing.assert_equal(outcomes.remaining, [2, 1, *[NAN] * 7])
    np.testing.assert_equal(outcomes.breached(2.5), [0, 0, NAN, NAN, NAN, 1, 1, 1, NAN])
    assert outcomes.ends_without_until == 1


def test_use_admits_a_date_as_the_days_until_it():
    is_urgent = pl.col("case").str.slice(1).cast(int).hash(1) % 2 == 0
    frame = frame_of(*["ab"] * 300).with_columns(
        activity=pl.when(is_urgent & (pl.col("activity") == "b")).then(pl.lit("c")).otherwise("activity"),
        due=pl.col("time").min().over("case") + pl.duration(days=pl.when(is_urgent).then(2).otherwise(9)),
    )
    assert learn(frame, use=("due",)).metrics.accuracy == 1
    result = learn(frame)
    assert result.metrics.accuracy < 0.9
    assert result.notes[0] == "the predictor does not read `due` (a timestamp)"


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"use": ("nothing",)}, UnknownNameError, "no column `nothing`"),
        ({"use": ("activity",)}, DataError, "not an attribute"),
        ({"until": "x"}, UnknownNameError, "no activity `x`"),
        ({"until": "d"}, DataError, "only held-out cases have `d`"),
        ({"until": "a", "deadline": timedelta(days=1)}, DataError, "no training case shows"),
    ],
)
def test_options_that_do_not_fit_the_log(options, error, message):
    with pytest.raises(error, match=message):
        learn(frame_of("ab", "ab", "ab", "ad"), **options)


@pytest.mark.parametrize(
    ("trace", "message"),
    [([str(each) for each in range(2001)], "2,001 activities"), ("a" * 20_001, "20,001 events")],
)
def test_limits(trace, message):
    with pytest.raises(LimitError, match=message):
        learn(frame_of(trace))


def test_long_cases_are_scored_on_a_sample(monkeypatch):
    monkeypatch.setattr(scoring, "MAX_SUFFIX_EVENTS", 100)
    result = learn(frame_of(*["abcdefghij"] * 40), model=Boosted())
    assert (result.metrics.accuracy, result.metrics.suffix_similarity) == (1, 1)
    assert result.notes[-1].endswith("random prefixes of 90")
    assert result.by_prefix_length["prefixes"].sum() == 100


def test_only_training_an_lstm_needs_pytorch(predictor, frame, options, monkeypatch, tmp_path):
    for name in [name for name in sys.modules if name.endswith("lstm_training")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch", None)
    predictor.save(tmp_path)
    assert load(tmp_path).apply(frame_of(["receive"]))["next"].item() == "check"
    if isinstance(options.get("model"), Lstm):
        with pytest.raises(ModelError, match=re.escape('pip install ".[neural]"')):
            learn(frame, **options)
    else:
        assert learn(frame, **options).metrics == predictor.metrics
