"""Holds the search against the whole lattice on logs too large for brute force, and tests the limits."""

import random

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from caseloom.runtimes.errors import LimitError
from caseloom.runtimes.patterns import limits, strategy
from caseloom.runtimes.patterns.search import Search
from caseloom.runtimes.patterns.sets import Sets, intersections, maximal
from caseloom.runtimes.patterns.stability import sample_size
from tests.runtimes.patterns.cases import frame_of, log_of, mine, texts


def random_log(seed, cases, longest, letters="abcd"):
    """Short traces are common, so some concepts have deltas in the hundreds."""
    draw = random.Random(seed)
    lengths = [min(draw.randint(1, longest), draw.randint(2, longest)) for _ in range(cases)]
    traces = [draw.choices(letters, [2.0**-at for at in range(len(letters))], k=n) for n in lengths]
    return log_of(frame_of(traces, size=[draw.randrange(3) for _ in range(sum(lengths))]))


RICH = {"activity": {"kind": "category"}, "size": {"kind": "interval", "cuts": [1, 2]}}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("cases", "longest", "options"),
    [
        (3000, 8, {}),
        (400, 14, {"min_length": 3, "repeats": True}),
        (1500, 5, {"gaps": True}),
        (100, 4, {"state": RICH, "required": ["activity"]}),
        (30, 3, {"state": RICH, "gaps": True, "min_length": 1}),
    ],
)
def test_top_is_the_head_of_the_whole_lattice(seed, cases, longest, options):
    log = random_log(seed, cases, longest)
    whole = mine(log, top="all", **options).concepts.filter(
        ~pl.col("pattern").is_in(["(any case)", "(no case)"])
    )
    for top in (5, 150):
        found = mine(log, top=top, **options).concepts
        assert_frame_equal(
            *(table.drop("id", "parents", "stability") for table in (found, whole.head(top))),
            abs_tol=1e-15,
            rel_tol=0,
        )


@pytest.fixture(scope="module")
def exact():
    log = random_log(0, 200, 8)
    return log, mine(log, top="all", stability={"kind": "exact"}).concepts


def test_every_subset_of_the_cases_belongs_to_one_concept(exact):
    """So the shares of a concept's subsets that go to it and to each concept below it add up to 1."""
    _, table = exact
    support, stability, parents = (table[name].to_list() for name in ("support", "stability", "parents"))
    above, shares = {}, np.zeros(table.height)
    for concept in sorted(range(table.height), key=lambda at: -support[at]):
        above[concept] = {concept}.union(*(above[parent - 1] for parent in parents[concept]))
        for upper in above[concept]:
            shares[upper] += stability[concept] * 2.0 ** (support[concept] - support[upper])
    assert table.height > 200
    assert shares == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("kind", ["sampled", "combined"])
def test_estimates_are_within_their_error(exact, kind):
    log, truth = exact
    table = mine(log, top="all", stability={"kind": kind, "error": 0.02}).concepts
    low, high = table["stability_low"], table["stability_high"]
    assert ((low <= truth["stability"]) & (truth["stability"] <= high)).all()
    assert 0 < (table["stability"] - truth["stability"]).abs().max() < 0.02
    assert (high - low).max() <= 0.04 + 1e-12
    bounds = mine(log, top="all").concepts
    width = bounds["stability_high"] - bounds["stability_low"]
    left_alone = (width > 0) & (width <= 0.02) if kind == "combined" else width < 0
    assert table["stability"].is_null().to_list() == left_alone.to_list()


@pytest.mark.parametrize("options", [{"min_stability": 0.7}, {"min_support": 4}, {"top": 60}])
def test_filtering_the_lattice_and_searching_give_the_same_hierarchy(exact, monkeypatch, options):
    monkeypatch.setattr(strategy, "_MANY_CONCEPTS", 1)
    filtered = mine(exact[0], **{"top": "all"} | options).concepts
    monkeypatch.setattr(strategy, "_FEW_EVENTS", 0)
    assert_frame_equal(filtered, mine(exact[0], **{"top": "all"} | options).concepts)
    assert 20 < filtered.height < exact[1].height


def test_the_sample_size_is_hoeffdings():
    assert sample_size(0.01) == 26_492


def test_the_order_of_the_cases_makes_no_difference():
    draw = random.Random(1)
    traces = [draw.choices("abc", k=draw.randint(1, 7)) for _ in range(80)]
    forwards, backwards = (
        mine(log_of(frame_of(order)), top=40, stability={"kind": "sampled"})
        for order in (traces, traces[::-1])
    )
    assert_frame_equal(forwards.concepts, backwards.concepts, check_exact=True)


def test_a_share_of_the_cases_is_rounded_up_to_a_support():
    log = log_of(frame_of(["ab"] * 7 + ["cd"] * 93))
    assert texts(mine(log, min_support=0.07)) == ["c then d", "a then b"]
    assert texts(mine(log, min_support=0.071)) == texts(mine(log, min_support=8)) == ["c then d"]


@pytest.mark.parametrize("top", [10, "all"])
@pytest.mark.parametrize("gaps", [False, True])
def test_a_very_long_case_is_not_taken_apart(top, gaps):
    long = random.Random(0).choices("abc", k=15_000)
    result = mine(log_of(frame_of([long, "abc", "cab"])), top=top, gaps=gaps, effort=0.01)
    assert (" later " if gaps else " then ").join(long) in texts(result)


@pytest.mark.parametrize(("top", "advice"), [(1000, "a smaller `top`"), ("all", "a number for `top`")])
def test_an_exploding_search_is_refused_with_advice(top, advice):
    draw = random.Random(0)
    log = log_of(frame_of([draw.choices("abcd", k=60) for _ in range(40)]))
    with pytest.raises(LimitError, match="past its limit") as refusal:
        mine(log, top=top, gaps=True, effort=0.05)
    assert advice in refusal.value.hint
    assert "`gaps: false`" in refusal.value.hint


@pytest.fixture
def sweeps(monkeypatch):
    """The steps that are left after each sweep, with no allowance for the size of the log."""
    left, sweep = [], Search._sweep

    def recorded(search, level):
        sweep(search, level)
        left.append(search.budget.steps)

    monkeypatch.setattr(Search, "_sweep", recorded)
    monkeypatch.setattr(strategy, "SEARCH_STEPS_PER_EVENT", 0)
    return left


def test_a_search_that_is_far_from_its_top_is_refused_before_its_steps_run_out(monkeypatch, sweeps):
    log, ample = random_log(0, 3000, 8), limits.MAX_STEPS
    mine(log, top=1999)
    monkeypatch.setattr(limits, "MAX_STEPS", int(1.1 * (ample - sweeps[0])))
    sweeps.clear()
    with pytest.raises(LimitError, match="limit on work"):
        mine(log, top=1999)
    assert len(sweeps) == 1


def test_a_search_that_has_its_top_may_use_the_reserve(exact, monkeypatch):
    monkeypatch.setattr(strategy, "SEARCH_STEPS_PER_EVENT", 0)
    charges, spend = [], limits.Budget.spend
    with monkeypatch.context() as counting:
        counting.setattr(limits.Budget, "spend", lambda *given: (charges.append(given[1]), spend(*given)))
        expected = mine(exact[0], top=5).concepts
    monkeypatch.setattr(limits, "MAX_STEPS", int(0.6 * sum(charges)))
    assert_frame_equal(mine(exact[0], top=5).concepts, expected)
    monkeypatch.setattr(limits.Budget, "release_reserve", lambda _: None)
    with pytest.raises(LimitError, match="limit on work"):
        mine(exact[0], top=5)


@pytest.mark.parametrize(
    ("limit", "words"), [("MAX_CONCEPTS", "of 100 concepts"), ("MAX_CHARACTERS", "characters")]
)
def test_effort_raises_a_limit(exact, monkeypatch, limit, words):
    log, table = exact
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(LimitError, match=words):
        mine(log, top="all")
    assert mine(log, top="all", effort=1000).metrics.concepts == table.height


def test_set_operations_agree_with_python_sets():
    draw = random.Random(0)
    family = list({frozenset(draw.sample(range(30), draw.choice([2, 3, 8]))) for _ in range(500)})
    sets = Sets.of([sorted(each) for each in family])
    kept, _ = maximal(sets, np.argsort(-sets.lengths), 30)
    assert len(kept) > 128
    assert {family[at] for at in kept} == {a for a in family if not any(a < b for b in family)}
    large = [set(draw.sample(range(999), draw.choice([5, 300, 990]))) for _ in range(20)]
    choices = [draw.sample(range(20), draw.randrange(4)) for _ in range(200)]
    found = intersections(Sets.of(choices), Sets.of([sorted(each) for each in large]), 999).tuples()
    assert found == [tuple(sorted(set(range(999)).intersection(*(large[at] for at in c)))) for c in choices]
