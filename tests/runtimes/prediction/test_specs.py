import json

import polars as pl
import pytest

from caseloom.compiler import build, check
from caseloom.compiler.diagnostics import SpecError
from caseloom.runtimes import load
from tests.runtimes.prediction.support import every_prefix, frame_of, held_out, orders
from tests.support import ROOT, files_of, run_cli

LOG = 'log orders from "orders.csv" { finished: all, holdout: last(0.25) }\n'
SUMMED = (
    LOG + "durations work from orders { model: linear }\npredictor ahead from orders { durations: work%s }"
)


def test_the_example_builds_the_same_twice_and_applies(tmp_path):
    first, second = (build(ROOT / "specs/tickets.loom", tmp_path / name) for name in "ab")
    assert first.passed
    assert files_of(first.out / "outlook") == files_of(second.out / "outlook")
    assert set(files_of(first.out / "outlook")) == {"model.json", "model.safetensors", "by_prefix_length.csv"}
    done = run_cli("apply", first.out / "outlook", ROOT / "specs/data/tickets.csv.gz")
    rows = pl.read_csv(done.stdout.encode())
    assert rows.height == 900
    assert json.loads(rows["suffix"][-1])[-1] == "Close"


def test_the_papers_protocol(shared, tmp_path):
    pytest.importorskip("torch")
    built = build(shared / "specs/helpdesk.loom", tmp_path)
    assert built.passed
    assert built.metrics["plain"]["accuracy_open"] > 0.69
    assert (tmp_path / "plain/onnx/model.onnx").is_file()


@pytest.mark.parametrize(("until", "days"), [("", [3, 2, 1, 0]), (', until: "c"', [2, 1, 0, 0])])
def test_remaining_time_is_summed_from_durations(build_spec, tmp_path, until, days):
    frame_of(*["abcd"] * 200).write_csv(tmp_path / "orders.csv")
    model = load(build_spec(SUMMED % until).out / "ahead")
    assert model.durations
    assert model.apply(frame_of("a", "ab", "abc", "abcd"))["remaining_days"].to_list() == pytest.approx(
        days, abs=0.02
    )


def test_apply_reproduces_the_summed_remaining_time(build_spec, tmp_path):
    frame = orders().with_columns(start=pl.col("time") - pl.duration(minutes=pl.col("amount")))
    frame.write_csv(tmp_path / "orders.csv")
    built, cases = build_spec(SUMMED % ""), held_out(frame)
    rows = load(built.out / "ahead").apply(every_prefix(cases))
    real = cases.select((pl.col("time").max().over("case") - pl.col("time")).dt.total_seconds() / 86_400)[
        "time"
    ]
    error = (rows["remaining_days"] - real).filter(real > 0).abs().mean()
    assert built.metrics["ahead"]["remaining_mae_days"] == pytest.approx(error, abs=1e-5)
    assert error < 0.6 * (real - real.median()).abs().mean()


def test_durations_of_something_else_are_refused(build_spec, tmp_path):
    orders(40).write_csv(tmp_path / "orders.csv")
    with pytest.raises(SpecError) as raised:
        build_spec((SUMMED % "").replace("model: linear", "model: linear, target: amount"))
    assert "no remaining time" in raised.value.diagnostics[0].message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'log other from "x.csv"\ndurations work from other\n'
            "predictor ahead from orders { durations: work }",
            "`work` is not made from the predictor's log",
        ),
        ("predictor ahead from orders { use: [a], ignore: [a] }", "`a` is both used and ignored"),
        ("predictor ahead from orders\nexpect ahead.breach_auc > 0.5", "`ahead` has no metric `breach_auc`"),
    ],
)
def test_check_finds_mistakes_without_data(spec_file, text, message):
    assert [each.message for each in check(spec_file(LOG + text))] == [message]
