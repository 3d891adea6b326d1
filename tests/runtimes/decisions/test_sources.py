"""`decisions` from a dataset, an earlier build, and a written or imported process."""

import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from caseloom.compiler import check
from caseloom.compiler.diagnostics import SpecError
from caseloom.runtimes import load
from tests.planted import planted_log
from tests.runtimes.decisions.support import frame_of

WRITTEN = """
    log claims from "claims.csv"
    process flow {
      task "Register" { sets: { amount: number, note: text } }
      choose {
        when amount > 50 { task "Check" }
        otherwise { }
      }
      task "Rate"
      choose {
        branch { task "Pay" }
        branch { task "Refuse" }
      }
    }
"""


@pytest.fixture
def loans(tmp_path):
    random = np.random.default_rng(0)
    rows = pl.DataFrame(
        {
            "loan id": [f"L{number}" for number in range(600)],
            "amount": random.integers(1, 21, 600) * 5,
            "region": random.choice(["north", "south", "east"], 600),
        }
    ).with_columns(late=(pl.col("amount") > 50) & (pl.col("region") != "east"))
    rows[0, "late"] = None
    rows.write_csv(tmp_path / "loans.csv")
    return rows


@pytest.fixture
def claims(tmp_path):
    """One case in twenty breaks the written rule."""
    traces = [
        [
            ("Register", {"Amount": n % 100 + 1}),
            *["Check"] * ((n % 100 >= 50) != (n % 20 == 0)),
            ("Rate", {"risk": "high" if n % 3 else "low"}),
            "Refuse" if n % 3 else "Pay",
        ]
        for n in range(500)
    ]
    frame_of(traces).write_csv(tmp_path / "claims.csv")
    return frame_of(traces)


def test_a_table_for_a_dataset(build_spec, loans):
    built = build_spec("""
        dataset loans from "loans.csv"
        decisions why from loans { target: Late, compare: [forest] }
        expect why.accuracy == 1 and why.rules == 3 and why.forest_accuracy == 1 and why.baseline < 0.8
        export why to dmn, camunda7, spiff, loom
    """)
    result = built.results["why"]
    assert built.passed
    assert result.notes == ("left out 1 row with no `late`", "rules do not read `loan id` (an identifier)")
    assert result.model.evaluate({"amount": 55, "region": "north"})["next"] == "true"
    assert pl.read_csv(built.out / "why/rules.csv").height == 3
    rows = load(built.out / "why").apply(loans.drop("late").with_columns(next=1))
    assert rows["next (2)"][1:].to_list() == loans["late"][1:].cast(pl.String).to_list()
    assert f"Here amount is {loans['amount'][0]}" in rows["reason"][0]


def test_a_table_for_an_outcome_of_cases(build_spec, tmp_path):
    planted_log(400).write_csv(tmp_path / "log.csv")
    built = build_spec("""
        log claims from "log.csv"
        dataset early from claims { at: after("Register"), derive: { full: has("Full check") } }
        decisions why from early { target: full }
    """)
    assert built.metrics["why"]["accuracy"] == 1
    assert set(built.results["why"].model.inputs) == {"amount", "channel"}


def test_a_target_that_is_derived_from_what_the_rules_read_gets_a_warning(build_spec, loans):
    built = build_spec("""
        dataset loans from "loans.csv" { derive: { big: amount > 50 } }
        decisions why from loans { target: big }
    """)
    assert [each.kind for each in built.results["why"].warnings] == ["hindsight"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("target: `loan id`", "has 480 values"),
        ("target: lat", "did you mean `late`"),
        ("target: late, use: [late]", "is the target"),
        ("target: late, use: [LATE]", "is the target"),
        ("target: late, compare: [gnn]", "forest"),
        ("", "target"),
    ],
)
def test_wrong_options_for_a_dataset(build_spec, loans, options, words):
    with pytest.raises(SpecError) as failure:
        build_spec(f'dataset loans from "loans.csv"\ndecisions why from loans {{ {options} }}')
    assert words in str(failure.value.diagnostics[0])


def test_written_rules_stay_and_free_choices_are_mined(build_spec, claims):
    built = build_spec(
        WRITTEN + "decisions routing from flow { log: claims }\nexport routing to spiff, dmn, svg"
    )
    written, result = built.results["flow"].model, built.results["routing"]
    assert result.model.decisions["after_Register"] == written.decisions["after_Register"]
    assert set(result.model.decisions["after_Rate"].table.inputs) == {"risk"}
    assert result.model.variables.items() > written.variables.items()
    assert result.model.variables["risk"].set_by == ("Rate",)
    assert result.metrics.accuracy == 0.975
    assert json.loads((built.out / "routing/cases.json").read_bytes())["cases"]
    rows = load(built.out / "routing").apply(claims)
    assert (rows["predicted"] != rows["actual"]).sum() == 25


def test_a_written_rule_may_leave_the_choice_to_a_person(build_spec, claims):
    spec = WRITTEN.replace("otherwise { }", "branch { }\n otherwise ask")
    metrics = build_spec(spec + "decisions routing from flow { log: claims }").metrics["routing"]
    assert (metrics["automated"], metrics["accuracy"]) == (0.75, pytest.approx(148 / 150))


def test_a_written_process_needs_a_log(spec_file):
    (found,) = [
        each for each in check(spec_file(WRITTEN + "decisions r from flow")) if each.severity == "error"
    ]
    assert "log:" in found.hint


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"Amount": pl.lit("lots")}, "reads `amount` as a number"),
        ({"activity": pl.col("activity") + "!"}, "none of the process's activities"),
    ],
)
def test_a_log_that_does_not_suit_the_process(build_spec, claims, tmp_path, change, words):
    claims.with_columns(**change).write_csv(tmp_path / "claims.csv")
    with pytest.raises(SpecError) as failure:
        build_spec(WRITTEN + "decisions routing from flow { log: claims }")
    assert words in str(failure.value.diagnostics[0])


def test_an_imported_diagram_keeps_its_drawing(build_spec, shared):
    built = build_spec(f"""
        log cases from "{shared.as_posix()}/data/logs/running_example.xes" {{ holdout: none }}
        process flow from "{shared.as_posix()}/data/models/bpmn/pm4py_running_example.bpmn"
        decisions routing from flow {{ log: cases }}
        export routing to bpmn, camunda7
    """)
    diagram = built.results["flow"].model.diagram
    assert load(built.out / "routing").process.diagram == diagram is not None
    assert built.metrics["routing"]["tables"] == 3


def test_an_earlier_build_is_audited_and_exported_as_it_is(build_spec, claims):
    first = build_spec(
        WRITTEN + "decisions routing from flow { log: claims }\nexport routing to dmn", "released"
    )
    second = build_spec("""
        log claims from "claims.csv"
        decisions routing from "released/routing"
        audit today from claims { against: routing }
        export routing to dmn, spiff
    """)
    for name in ("model.json", "rules.csv", "dmn/decisions.dmn"):
        assert (first.out / "routing" / name).read_bytes() == (second.out / "routing" / name).read_bytes()
    assert second.metrics["routing"] == {"tables": 2, "rules": 4}
    assert second.metrics["today"]["violations"] == 25
    assert "released/routing/model.json" in (second.out / "manifest.json").read_text()


def test_an_earlier_table_loads_and_applies(build_spec, loans):
    first = build_spec(
        'dataset loans from "loans.csv"\ndecisions why from loans { target: late }', "released"
    )
    second = build_spec('decisions why from "released/why"\nexport why to dmn')
    assert_frame_equal(*(load(each.out / "why").apply(loans) for each in (first, second)))


@pytest.mark.parametrize(
    ("path", "words"),
    [("nowhere", "holds no built model"), ("out", "out/flow"), ("out/flow", "holds a `process`")],
)
def test_a_folder_without_decisions(build_spec, claims, path, words):
    build_spec(WRITTEN)
    with pytest.raises(SpecError) as failure:
        build_spec(f'decisions routing from "{path}"', "second")
    assert words in str(failure.value.diagnostics[0])
