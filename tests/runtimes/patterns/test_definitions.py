"""Holds the lattice and the search against a brute-force reading of the definitions."""

import random

import polars as pl
import pytest

from caseloom.runtimes.models.log_options import Last
from caseloom.runtimes.patterns import read_taxonomy, strategy
from tests.runtimes.patterns.cases import frame_of, log_of, mine, texts
from tests.runtimes.patterns.reference import CUTS, KINDS, PARENTS, RUN_CUTS, Structure, concepts_of, covers

VALUES = {
    "category": ["a", "b", "c"],
    "set": ["p", "p;q", "q;r", "r;q;p", "q;p"],
    "interval": [5, 10, 19, 25, 30],
    "taxonomy": ["h1", "h2", "h3", "h4", "d1"],
}
TAXONOMIES = {"places": read_taxonomy(pl.DataFrame({"child": list(PARENTS), "parent": PARENTS.values()}))}
HELD_OUT = 3


class Trial:
    """A random structure and log. Its last cases are held out."""

    def __init__(self, seed, gaps):
        draw = random.Random(seed)
        fields = KINDS if seed % 5 == 0 else tuple(draw.sample(KINDS, draw.randint(1, 3)))
        # Some logs are like datasets: each case is one state.
        is_flat = seed >= 40
        self.structure = Structure(
            fields=fields,
            required=tuple(kind for kind in fields if draw.random() < 0.25),
            level=draw.choice([None, None, 1, 2]),
            repeats=draw.random() < 0.5 and not is_flat,
            gaps=gaps,
            min_length=1 if is_flat else draw.choice([1, 1, 2, 2, 3]),
        )
        events = [
            {kind: None if draw.random() < 0.12 else draw.choice(VALUES[kind]) for kind in KINDS}
            for _ in range(draw.randint(3, 8))
        ]
        longest = 3 if gaps and len(fields) > 2 else 4 if gaps else 6
        longest = 1 if is_flat else longest
        traces = [draw.choices(events, k=draw.randint(1, longest)) for _ in range(7)]
        self.cases = draw.choices(traces, k=draw.randint(1, 8) + HELD_OUT)
        columns = {kind: [event[kind] for case in self.cases for event in case] for kind in KINDS}
        flags = [number % 2 == 0 for number, case in enumerate(self.cases) for _ in case]
        self.frame = frame_of(["x" * len(case) for case in self.cases], even=flags, **columns)
        self.log = log_of(self.frame, holdout=Last(share=HELD_OUT / len(self.cases)))
        self.concepts = concepts_of(self.structure, self.cases[:-HELD_OUT])

    def mine(self, **options):
        structure = self.structure
        arguments = {"interval": {"cuts": CUTS}, "taxonomy": {"name": "places", "level": structure.level}}
        return mine(
            self.log,
            TAXONOMIES,
            state={kind: {"kind": kind, **arguments.get(kind, {})} for kind in structure.fields},
            required=structure.required,
            repeats=structure.repeats and {"cuts": RUN_CUTS},
            gaps=structure.gaps,
            min_length=structure.min_length,
            **options,
        )


@pytest.fixture(
    scope="module",
    params=[*((seed, False) for seed in range(50)), *((seed, True) for seed in range(40))],
    ids=str,
)
def trial(request):
    return Trial(*request.param)


def low_bound(concept):
    return max(1 - sum(2.0**-drop for drop in concept.drops), 0)


def assert_same(result, expected):
    table = result.concepts
    assert texts(result) == [concept.text for concept in expected]
    assert table["support"].to_list() == [len(concept.extent) for concept in expected]
    assert table["delta"].to_list() == [concept.delta for concept in expected]
    assert table["stability_low"].to_list() == [low_bound(concept) for concept in expected]
    edges = [
        (expected[parent - 1].extent, expected[child - 1].extent)
        for child, parents in table.select("id", "parents").iter_rows()
        for parent in parents
    ]
    assert set(edges) == covers([concept.extent for concept in expected])
    assert (result.metrics.concepts, result.metrics.edges) == (len(expected), len(set(edges)))


def test_the_lattice_has_the_same_concepts_and_edges(trial):
    result = trial.mine(top="all")
    assert_same(result, trial.concepts)
    bounds = result.concepts.select("stability_low", "stability_high").iter_rows()
    for concept, (low, high) in zip(trial.concepts, bounds, strict=True):
        assert low <= concept.stability <= high == (1 - 2.0**-concept.delta if concept.extent else 1)


@pytest.mark.parametrize("top", [1, 3, 1000, 5000])
def test_top_gives_the_largest_deltas(trial, top):
    assert_same(trial.mine(top=top), [concept for concept in trial.concepts if concept.intent][:top])


@pytest.mark.parametrize("top", ["all", 1000])
def test_exact_stability_counts_subsets(trial, top):
    table = trial.mine(top=top, stability={"kind": "exact"}).concepts
    expected = [float(concept.stability) for concept in trial.concepts if top == "all" or concept.intent]
    for column in ("stability", "stability_low", "stability_high"):
        assert table[column].to_list() == expected


@pytest.mark.parametrize("by_search", [False, True])
@pytest.mark.parametrize(("top", "support", "stability"), [("all", 2, 0), ("all", None, 0.5), (2, 2, 0.3)])
def test_thresholds_filter_the_lattice(trial, monkeypatch, by_search, top, support, stability):
    monkeypatch.setattr(strategy, "_FEW_EVENTS", -1 if by_search else 1000)
    expected = [c for c in trial.concepts if len(c.extent) >= (support or 0) and low_bound(c) >= stability]
    expected = expected if top == "all" else [concept for concept in expected if concept.intent][:top]
    assert_same(trial.mine(top=top, min_support=support, min_stability=stability), expected)


def test_apply_held_out_support_and_contrast_agree_with_subsumption(trial):
    result = trial.mine(top="all", contrast={"column": "even"})
    applied, training = result.model.apply(trial.frame), len(trial.cases) - HELD_OUT
    for concept, row in zip(trial.concepts, result.concepts.iter_rows(named=True), strict=True):
        showing = [
            number
            for number, case in enumerate(trial.cases)
            if concept.extent and trial.structure.shows(case, concept.intent)
        ]
        assert applied.filter(concept=row["id"])["case"].to_list() == [f"c{number:05}" for number in showing]
        fresh = [number for number in showing if number >= training]
        assert row["held_out_support"] == len(fresh)
        for column, numbers in (("contrast", concept.extent), ("held_out_contrast", fresh)):
            share = sum(number % 2 == 0 for number in numbers) / len(numbers) if numbers else None
            assert row[column] == pytest.approx(share)
