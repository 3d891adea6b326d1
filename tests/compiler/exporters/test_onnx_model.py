import json

import numpy as np
import polars as pl
import pytest

from caseloom.compiler import check
from caseloom.runtimes.logs import reread_log
from caseloom.runtimes.prediction.features import features_of
from caseloom.runtimes.prediction.lstm import Recurrent
from tests.runtimes.prediction.support import frame_of, orders

pytest.importorskip("torch")
onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")

SPEC = """
    log orders from "orders.csv" { finished: all%s }
    predictor ahead from orders { model: %s, decode: greedy }
    export ahead to onnx
"""
LSTM = "lstm(units: 8, epochs: 2)"


def inputs_of(events, described):
    """One case's inputs, made as the manual says."""
    time, day = pl.col("time"), 86_400
    if "time" in events.columns:
        events = events.with_columns(
            days_since_last=time.diff().dt.total_seconds().fill_null(0) / day,
            days_since_start=(time - time.first()).dt.total_seconds() / day,
            time_of_day=time.dt.epoch("s") % day / day,
            weekday=time.dt.weekday() - 1,
        )
    rows = events.with_row_index("position", 1).fill_null(strategy="forward").to_dicts()
    inputs = {
        "activities": np.array([[described["activities"].index(row["activity"]) for row in rows]]),
        "numbers": np.array([[[row.get(name) for name in described["numbers"]] for row in rows]], np.float32),
    }
    if categories := described["categories"]:
        codes = [[each["values"].index(row[each["name"]]) for each in categories] for row in rows]
        inputs["categories"] = np.array([codes])
    return inputs


WITH_GAPS = orders(80).with_columns(amount=pl.when(pl.col("activity") == "check").then("amount"))


@pytest.mark.parametrize(
    ("frame", "reading"),
    [(WITH_GAPS, ""), (frame_of(*["abc", "acb", "ab"] * 9).drop("time"), ", time: none")],
)
def test_onnx_runtime_predicts_what_apply_does(build_spec, tmp_path, frame, reading):
    frame.write_csv(tmp_path / "orders.csv")
    built = build_spec(SPEC % (reading, LSTM))
    folder, model = built.out / "ahead/onnx", built.results["ahead"].model
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    described = json.loads((folder / "inputs.json").read_bytes())
    events = frame.filter(case="c1")
    (shares,), (waits,) = session.run(["next", "days_until_next"], inputs_of(events, described))
    for length, row in enumerate(shares, 1):
        expected = model.apply(events.head(length)).row(0, named=True)
        assert [*described["activities"], None][row.argmax()] == expected["next"]
        assert row.max() == pytest.approx(expected["probability"], abs=2e-4)
    features = features_of(reread_log(events, model.settings.reading), model.settings.vocabulary)
    walk = Recurrent(model.parts["lstm"]).start(features, np.arange(events.height))
    np.testing.assert_allclose(waits, walk.waits, atol=1e-4)


def test_other_models_are_refused_before_any_training(spec_file):
    found = check(spec_file(SPEC % ("", "ngram")))
    assert [each.message for each in found] == ["only an LSTM can be exported to `onnx`"]
