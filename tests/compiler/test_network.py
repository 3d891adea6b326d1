"""`network` blocks in specs."""

import json

import polars as pl
import pytest

from caseloom.compiler import build, check
from caseloom.compiler.diagnostics import Code, SpecError
from tests.support import ROOT, run_cli

BEACONS = f'dataset d from "{(ROOT / "specs/data/beacons.csv").as_posix()}" {{ holdout: none }}\n'


def network(*lines):
    """The options start on line 3."""
    return BEACONS + "network n from d {\n" + "\n".join(lines) + "\n}\n"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (("require: [a -> b]", "forbid: [a -> b]"), "both required and forbidden"),
        (("tiers: { one: [a], two: [b] }", "require: [b -> a]"), "`b` must cause `a`, but"),
        (("tiers: { one: [a], two: [b], three: [c] }", "before: [c -> a]"), "`c` comes before `a`, but"),
        (("before: [a -> b, b -> c]", "require: [c -> a]"), "`c` must cause `a`, but"),
        (("require: [a -> b", "b -> a]"), "`b` must cause `a`, but"),
        (("tiers: { one: [a, b]", "two: [a] }"), "in `tiers` twice"),
        (("max_parents: 1", "require: [a -> c, b -> c]"), "more parents than `max_parents`"),
        (("variables: [a, b]", "forbid: [a -> c]"), "`c` is not one of the network's variables"),
        (("tiers: { one: [a] }", "queries: { q: probability(a, given: c) }"), "`c` is not one of"),
        (("score: bdeu", "prior: 0"), "needs a `prior` above 0"),
    ],
)
def test_a_contradiction_points_at_both_places(spec_file, lines, message):
    (found,) = check(spec_file(network(*lines)))
    assert found.code == Code.CONFLICT
    assert message in found.message
    assert found.span.line == 4
    assert {span.line for span, _ in found.related} == {3}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("require: [a -> a]", "itself"),
        ("bins: { a: cuts([2, 1]) }", "larger than the one before"),
        ("queries: { score: probability(a) }", "already a metric"),
        ("queries: { q: probability(a == b) }", "one variable at a time"),
        ("queries: { q: probability(a, given: b is null) }", "one variable at a time"),
        ("queries: { q: probability(a, do: b or c) }", "each variable to one state"),
    ],
)
def test_wrong_options_are_found_without_data(spec_file, line, message):
    (found,) = check(spec_file(network(line)))
    assert message in found.message
    assert found.span.line == 3


def test_conditions_are_answered(build_spec):
    queries = {
        "middle": 'mass == "(3, 6]"',
        "by_edges": "mass > 3 and 6 >= mass",
        "by_value": "mass == 4.5",
        "by_others": 'not (mass in ["<= 3", "> 6"])',
        "long": 'range == "long"',
        "both": 'range == "long" and service_years >= 10',
        "lasting": "service_years != 2",
        "values": 'range == "long" or service_years == 10',
        "twice": 'range == "long", given: [service_years == 10, sealed or not sealed]',
    }
    lines = [f"{name}: probability({text})" for name, text in queries.items()]
    found = build_spec(network("bins: { mass: cuts([3, 6]) }", "queries: {", *lines, "}")).metrics["n"]
    assert 0.2 < found["middle"] < 0.5
    assert [found[name] for name in ("by_edges", "by_value", "by_others")] == pytest.approx(
        [found["middle"]] * 3
    )
    assert found["values"] == pytest.approx(found["long"] + found["lasting"] - found["both"])
    assert found["twice"] == pytest.approx(found["both"] / found["lasting"])


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('range == "lang"', '`range` has no state "lang"'),
        ('rnage == "long"', "no column `rnage`"),
        ('design == "B-101"', "it is an identifier"),
        ("mass > 4.321", "cuts through a bin"),
        ("range > 4", "needs numbers on both sides"),
        ('sealed, given: range == "long" and range == "short"', "evidence is impossible"),
        ('sealed, do: range in ["long", "short"]', "exactly one state"),
    ],
)
def test_a_query_that_cannot_be_answered_is_pointed_at(build_spec, query, message):
    with pytest.raises(SpecError) as failure:
        build_spec(network(f"queries: {{ q: probability({query}) }}"))
    (found,) = failure.value.diagnostics
    assert message in found.message
    assert found.span.line == 3


def test_intervening_at_an_undecided_arc_gets_a_note(build_spec):
    lines = "variables: [site, sealed]", 'queries: { q: probability(sealed, do: site == "sea") }'
    assert "`q` may be wrong" in build_spec(network(*lines)).results["n"].notes[-1]
    assert "`q`" not in " ".join(build_spec(network(*lines, "before: site -> sealed")).results["n"].notes)


def test_the_design_example_finds_what_was_planted(tmp_path, build_spec):
    built = build(ROOT / "specs/beacons.loom", tmp_path / "beacons")
    folder = tmp_path / "beacons/design"
    arcs = pl.read_csv(folder / "arcs.csv")
    assert built.passed
    assert arcs.columns == ["tail", "head", "confidence", "directed"]
    sure = set(arcs.filter(pl.col("confidence") > 0.9, "directed").select("tail", "head").rows())
    assert {("site", "sealed"), ("gain", "antenna"), ("service_years", "duty")} <= sure
    variables = pl.read_csv(folder / "variables.csv")
    assert variables["tier"].to_list() == ["requirement"] * 4 + ["function"] * 4 + ["structure"] * 3
    assert json.loads(variables["states"][0]) == ["<= 3", "> 3"]
    assert pl.read_csv(folder / "typical.csv").shape == (5, 13)

    query = 'queries: { q: probability(antenna == "dish", given: range == "long" and mass > 3) }'
    imported = build_spec(f'network n from "beacons/design/bif/network.bif" {{ {query} }}\nexport n to dot')
    assert imported.metrics["n"] == {
        "arcs": arcs.height,
        "q": pytest.approx(built.metrics["design"]["dish_if_long"]),
    }

    applied = run_cli("apply", folder, ROOT / "specs/data/beacons.csv")
    filled = pl.read_csv(applied.stdout.encode(), infer_schema=False)
    assert filled.shape == (46, 12)
    assert sum(filled.null_count().row(0)) == 0


def test_the_log_example_tells_seeing_from_doing(tmp_path):
    built = build(ROOT / "specs/deliveries.loom", tmp_path)
    found = built.metrics["causes"]
    assert built.passed
    assert found["all_standard"] - found["all_express"] == pytest.approx(0.3, abs=0.1)


def test_the_public_spec_builds(shared, tmp_path):
    assert build(shared / "specs/alarm.loom", tmp_path).passed
