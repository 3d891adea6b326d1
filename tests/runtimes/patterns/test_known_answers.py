"""Buzmakov's worked example, and the counts that his program FCAPS gives on the MSNBC visits."""

import re

import polars as pl
import pytest

from caseloom.runtimes.models.taxonomies import WrittenTaxonomyOptions
from caseloom.runtimes.patterns import make_taxonomy
from tests.runtimes.patterns.cases import log_of, mine

# For each extent: its stability, its intent, and its intent with gaps.
CARE = {
    "p1 p2": (
        0.25,
        "[CH,cd][*,b][*,d] ; [CH,][*,d][*,a]",
        "[CH,cd][*,b][*,d] ; [CH,cd][*,a] ; [CH,][*,d][*,a] ; [CH,][*,d][*,d]",
    ),
    "p1 p3": (0.25, "[*,cd][*,b] ; [*,a][*,d]", "[*,cd][*,b][*,d] ; [*,cd][*,a][*,d] ; [*,a][*,a]"),
    "p2 p3": (
        0.25,
        "[*,cd][CL,b][CL,a] ; [CL,d][CL,] ; [CL,][CL,ad]",
        "[*,cd][CL,b][CL,ad] ; [CL,d][CL,ad]",
    ),
    "p1 p2 p3": (0.125, "[*,cd][*,b] ; [*,a]", "[*,cd][*,b][*,d] ; [*,cd][*,a]"),
}


def in_words(pattern, gaps):
    states = []
    for hospital, procedures in re.findall(r"\[(.+?),(.*?)\]", pattern):
        said = [f"hospital in {hospital}"] * (hospital != "*")
        said += [f"procedures with {' and '.join(procedures)}"] * bool(procedures)
        states.append(f"[{', '.join(said)}]")
    return (" later " if gaps else " then ").join(states)


def mine_care(shared, **options):
    path = shared / "cases/patterns/stays.csv"
    hospitals = make_taxonomy(WrittenTaxonomyOptions(groups={"CH": ["H1", "H2"], "CL": ["H3", "H4"]}))
    state = {"hospital": {"kind": "taxonomy", "name": "hospitals"}, "procedures": {"kind": "set"}}
    log = log_of(path, case="patient", activity=["hospital"], time="admitted")
    return path, mine(log, {"hospitals": hospitals}, state=state, top="all", **options)


@pytest.mark.parametrize("gaps", [False, True])
def test_three_patients_intents_and_stability(shared, gaps):
    path, result = mine_care(shared, min_length=1, gaps=gaps, stability={"kind": "exact"})
    extents = result.model.apply(path).group_by("concept").agg(pl.col("case").str.join(" "))
    ids = dict(extents.select("case", "concept").iter_rows())
    for extent, (stability, *intents) in CARE.items():
        row = result.concepts.row(ids[extent] - 1, named=True)
        assert row["pattern"].split("; ") == sorted(in_words(each, gaps) for each in intents[gaps].split(";"))
        assert row["stability_low"] == row["stability_high"] == stability


@pytest.mark.parametrize(("min_length", "concepts", "edges"), [(1, 8, 12), (3, 7, 9)])
def test_three_patients_lattice(shared, min_length, concepts, edges):
    metrics = mine_care(shared, min_length=min_length)[1].metrics
    assert (metrics.concepts, metrics.edges) == (concepts, edges)


@pytest.mark.parametrize(
    ("visits", "min_length", "concepts"),
    [(1000, 1, 4503), (1000, 2, 2622), (1000, 3, 1396), (1000, 5, 626), (3000, 3, 6148), (10_000, 5, 9417)],
)
def test_first_visits(shared, visits, min_length, concepts):
    frame = pl.scan_parquet(shared / "data/sequences/msnbc.parquet").filter(pl.col("number") <= visits)
    assert mine(log_of(frame.collect()), top="all", min_length=min_length).metrics.concepts == concepts
