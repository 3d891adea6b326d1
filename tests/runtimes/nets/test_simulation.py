from datetime import UTC, datetime

import polars as pl
import pytest

from caseloom.compiler import SpecError, check
from caseloom.runtimes.errors import ModelError
from caseloom.runtimes.logs import read_log
from caseloom.runtimes.models.processes import ProcessModel
from caseloom.runtimes.nets import replay_log
from tests.runtimes.audits.support import CLAIMS, as_process, simulated, written
from tests.runtimes.nets.support import net_from
from tests.support import files_of

DRAW = """draw: {
  amount: uniform(1, 100), premium: chance(30%), complete: chance(70%)
  risk: one_of(["low", "high"], weights: [3, 1])
}"""


def log_from(build_spec, options, process=CLAIMS, out="out"):
    name = process.split()[1]
    return build_spec(f"{process}\nlog made from {name} {{\n{options}\n}}", out).results["made"]


def test_cases_follow_the_rules_as_written(build_spec):
    log = log_from(build_spec, f"cases: 400\n{DRAW}")
    assert (log.metrics.cases, log.metrics.open_cases) == (400, 0)
    for _, case in log.events.group_by("case"):
        names, first = case["activity"].to_list(), case.row(0, named=True)
        check = [] if first["premium"] else ["Quick check" if first["amount"] <= 50 else "Full check"]
        *earlier, last = case.filter(activity="Evaluate").select("complete", "risk").rows()
        assert last[0] and not any(complete for complete, _ in earlier)
        assert names.count("Inform") == 1
        assert [name for name in names if name != "Inform"] == [
            *("Register", *check, "Evaluate", *["Ask", "Evaluate"] * len(earlier)),
            "Approve" if last[1] == "low" else "Reject",
        ]


def test_values_and_times_have_their_distributions(build_spec):
    times = 'arrivals: 10min, duration: 30min, durations: { "Evaluate": 2d }'
    events = log_from(build_spec, f"cases: 2000\n{times}\n{DRAW}").events
    assert events["premium"].mean() == pytest.approx(0.3, abs=0.03)
    assert (events["risk"] == "low").mean() == pytest.approx(0.75, abs=0.03)
    assert 1 <= events["amount"].min() < 2 and 99 < events["amount"].max() <= 100
    hours = (events["time"] - events["start"]).dt.total_seconds() / 3600
    evaluating = hours.filter(events["activity"] == "Evaluate")
    assert (evaluating.mean(), evaluating.std()) == pytest.approx((48, 48), rel=0.08)
    assert hours.filter(events["activity"] != "Evaluate").mean() == pytest.approx(0.5, rel=0.05)
    arrivals = events.filter(activity="Register")["start"].diff().dt.total_seconds()
    assert arrivals.mean() == pytest.approx(600, rel=0.08)


def test_every_kind_of_draw(build_spec):
    process = """process p {
      inputs: { tier: text }
      task "A" { sets: { n: number, m: number, due: date, note: text, spare: date } }
      task "B"
    }"""
    draw = """draw: {
      n: whole(1, 3), m: normal(0.05, 0.01), due: uniform(date("2024-03-01"), date("2024-03-02"))
      note: one_of(["007", none]), tier: one_of(["gold"])
    }"""
    log = log_from(build_spec, f"cases: 300\n{draw}", process)
    events = log.events.filter(activity="A")
    assert set(events["n"]) == {1, 2, 3} and set(events["note"]) == {"007", None}
    assert (events["m"].mean(), events["m"].std()) == pytest.approx((0.05, 0.01), rel=0.12)
    assert events["due"].is_between(datetime(2024, 3, 1, tzinfo=UTC), datetime(2024, 3, 2, tzinfo=UTC)).all()
    assert log.case_attributes == ["tier"]
    assert "`spare`" in log.notes[0]


def test_the_seed_decides_the_bytes(build_spec, tmp_path):
    for out, seed in (("a", 1), ("b", 1), ("c", 2)):
        build_spec(
            f"{CLAIMS}\nlog made from claims {{ cases: 50, seed: {seed} }}\nexport made to csv, xes", out
        )
    first, again, other = (files_of(tmp_path / out / "made") for out in "abc")
    assert first == again != other


def test_an_export_reads_back_as_the_same_log(build_spec, tmp_path):
    spec = f"{CLAIMS}\nlog made from claims {{ cases: 50, holdout: last(10%) }}\nexport made to csv"
    log = build_spec(spec).results["made"]
    assert log.scoring.cases["case"].to_list() == ["46", "47", "48", "49", "50"]
    again = read_log(tmp_path / "out/made/csv/log.csv")
    columns = ["case", "activity", "time", "start", *log.attributes]
    assert again.events.select(columns).equals(log.events.select(columns))


def test_noise_changes_its_share_of_choices(tmp_path):
    log = simulated(written(CLAIMS, tmp_path), cases=1500, noise=0.1)
    choices = 2 * 1500 + log.events.filter(activity="Evaluate").height
    assert log.noise.height / choices == pytest.approx(0.1, abs=0.012)
    assert (log.noise["expected"] != log.noise["actual"]).all()


def test_a_case_with_no_activity_is_drawn_again(tmp_path):
    log = simulated(written('process p { choose { branch { task "A" }\nbranch { } } }', tmp_path), noise=0.1)
    assert log.metrics.cases == log.metrics.events == 2000
    assert "no activity" in log.notes[0] and "`noise` changes nothing" in log.notes[1]


def test_a_net_that_is_not_free_choice_is_simulated():
    net = net_from(
        *[("a", "i", "pq"), ("b", "i", "pr"), ("c", "p", "s"), ("d", "sq", "o"), ("e", "sr", "o")],
    )
    variants = simulated(as_process(ProcessModel(net=net)), cases=40).variants
    assert ["".join(variants.spelled(trace)) for trace in variants.traces] == ["acd", "bce"]
    assert replay_log(net, variants).fitting_cases == 40


def test_a_net_that_can_get_stuck_is_refused():
    net = net_from(("a", "i", "p"), ("b", "i", "q"), ("c", "pq", "o"))
    with pytest.raises(ModelError, match="can get stuck after `a`"):
        simulated(as_process(ProcessModel(net=net)))


def test_a_loop_that_the_values_never_leave_is_named(build_spec):
    with pytest.raises(SpecError, match="the choice after Evaluate goes to `Ask` when not complete"):
        log_from(build_spec, "draw: { complete: chance(0%) }")


def test_a_variable_cannot_take_the_name_of_a_logs_own_column(tmp_path):
    with pytest.raises(ModelError, match="`start`"):
        simulated(written('process p { task "A" { sets: { start: date } } }', tmp_path))


@pytest.mark.parametrize(
    ("option", "words", "marked"),
    [
        ("draw: { amout: uniform(1, 2) }", "did you mean `amount`", "uniform(1, 2)"),
        ("draw: { premium: uniform(1, 2) }", "chance(30%)", "uniform(1, 2)"),
        ('draw: { risk: one_of(["low", "hihg"]) }', "did you mean `high`", '"hihg"'),
        ("draw: { amount: uniform(2, 1) }", "lower bound first", "uniform(2, 1)"),
        ('draw: { amount: uniform(1, date("2024-01-01")) }', "two numbers or two dates", "uniform("),
        ('draw: { amount: one_of([date("soon")]) }', "is not a date", 'date("soon")'),
        ("draw: { amount: one_of([1, 2], weights: [1]) }", "one weight for each", "one_of("),
        ("draw: { premium: chance(30) }", "at most 1", "30"),
        ('durations: { "Evalute": 1h }', "did you mean `Evaluate`", "1h"),
        ("cases: 0", "at least 1", "0"),
    ],
)
def test_check_finds_wrong_options(spec_file, option, words, marked):
    line = f"log made from claims {{ {option} }}"
    (found,) = check(spec_file(f"{line}\n{CLAIMS}"))
    assert words in f"{found.message} {found.hint}"
    assert line[found.span.column - 1 :].startswith(marked)


def test_mined_rules_are_simulated_with_their_variables(build_spec):
    spec = f"""{CLAIMS}
    log first from claims {{ cases: 600\n{DRAW} }}
    process found from first
    decisions rules from found
    log second from rules {{ cases: 300, draw: {{ premium: chance(0%), amount: uniform(60, 70) }} }}
    """
    second = build_spec(spec).results["second"].events
    assert (
        second.filter(pl.col("activity").str.ends_with("check"))["activity"].to_list() == ["Full check"] * 300
    )
    with pytest.raises(SpecError, match="no variable `amout`"):
        build_spec(spec.replace("amount: uniform(60", "amout: uniform(60"), "wrong")
