"""The `taxonomy` and `patterns` blocks, from a spec to its files."""

import gzip
import json
import runpy
import subprocess
import sys

import networkx as nx
import polars as pl
import pydot
import pytest

from caseloom.compiler import build, check
from caseloom.runtimes import load
from caseloom.runtimes.errors import ModelError
from tests.support import ROOT, files_of, run_cli

SPECS = ROOT / "specs"
PLANTED = [
    "[reason is diagnosis, hospital in North, procedures with biopsy] (once) then "
    "[reason is chemotherapy, hospital is Lakes Clinic, procedures with infusion] (8 to 24 times)",
    "[reason is emergency, hospital in South, procedures with angiography] (once) then "
    "[reason is surgery, hospital is Coast General, procedures with anaesthesia and bypass] (once) then "
    "[reason is rehabilitation, procedures with physiotherapy] (2 to 7 times)",
    "[reason is surgery, procedures with resection] (once) then "
    "[reason is radiotherapy, hospital in Vale, procedures with irradiation] (25 or more times)",
]
LOG = 'log visits from "visits.csv" { time: none, holdout: none }\n'


@pytest.fixture(scope="module")
def hospital(tmp_path_factory):
    return build(SPECS / "hospital.loom", tmp_path_factory.mktemp("hospital") / "out")


def concepts_in(folder):
    return pl.read_csv(folder / "concepts.csv", schema_overrides={"parents": pl.String})


def test_the_planted_pathways_are_the_most_stable(hospital):
    table = concepts_in(hospital.out / "pathways")
    assert [verdict.holds for verdict in hospital.verdicts] == [True, True]
    assert table["pattern"].head(3).to_list() == PLANTED
    assert table["contrast"].head(3).to_list() == pytest.approx([0.4, 0.05, 0.25], abs=0.07)


def test_the_example_data_is_what_its_generator_makes(tmp_path):
    runpy.run_path(str(SPECS / "generate/hospital.py"))["generate"](tmp_path)
    made = files_of(tmp_path)
    assert len(made) == 2
    for name, content in made.items():
        unpacked = gzip.decompress if name.endswith(".gz") else bytes
        assert unpacked(content) == unpacked((SPECS / "data" / name).read_bytes())


def test_apply_lists_the_cases_behind_each_concept(hospital, tmp_path):
    done = run_cli(
        "apply", hospital.out / "pathways", SPECS / "data/hospital_stays.csv.gz", "-o", tmp_path / "a.csv"
    )
    assert done.returncode == 0, done.stderr
    rows, table = pl.read_csv(tmp_path / "a.csv"), concepts_in(hospital.out / "pathways")
    assert rows.columns == ["case", "concept"]
    counts = rows.group_by("concept").len().sort("concept")["len"]
    assert counts.to_list() == (table["support"] + table["held_out_support"]).to_list()


def test_the_pipeline_writes_the_same_bytes(hospital, tmp_path):
    script = hospital.out / "pipeline.py"
    subprocess.run([sys.executable, script, tmp_path], check=True, capture_output=True)
    for block in ("hospitals", "pathways"):
        assert files_of(tmp_path / block) == files_of(hospital.out / block) != {}


def test_the_graphs_have_the_edges_of_the_table(hospital):
    folder = hospital.out / "pathways"
    table = concepts_in(folder)
    rows = table.drop_nulls("parents").select("id", "parents").iter_rows()
    edges = {(parent, str(child)) for child, parents in rows for parent in parents.split()}
    graph = nx.read_graphml(folder / "graphml/lattice.graphml")
    (drawn,) = pydot.graph_from_dot_file(folder / "dot/lattice.dot")
    assert (
        set(graph.edges)
        == {(edge.get_source(), edge.get_destination()) for edge in drawn.get_edges()}
        == edges
    )
    assert len(edges) == hospital.metrics["pathways"]["edges"] > 0
    assert graph.nodes["1"] == table.drop("id", "parents").row(0, named=True)


def test_text_from_a_log_stays_text(build_spec, tmp_path):
    activities = ["=1+1", '<b>&amp;"\\N', "bell\x07 and\nbreak", "\ufffe"]
    pl.DataFrame({"case": "1", "activity": activities}).write_csv(tmp_path / "visits.csv")
    built = build_spec(LOG + "patterns p from visits\nexport p to dot, graphml")
    words = '=1+1 then "<b>&amp;\\"\\\\N" then "bell\\u0007 and\\nbreak" then '
    assert concepts_in(built.out / "p")["pattern"].item() == f"'{words}\ufffe"
    assert nx.read_graphml(built.out / "p/graphml/lattice.graphml").nodes["1"]["pattern"] == f"{words}\ufffd"
    (drawn,) = pydot.graph_from_dot_file(built.out / "p/dot/lattice.dot", encoding="utf-8")
    assert r"\"<b>&amp;amp;\\\"\\\\N\"" in drawn.get_node("1")[0].get_label()


def test_no_concept_is_a_result_too(build_spec, tmp_path):
    (tmp_path / "visits.csv").write_text("case,activity\n1,a\n2,b\n")
    built = build_spec(LOG + "patterns p from visits\nexport p to dot, graphml")
    assert built.metrics["p"] == {"concepts": 0, "edges": 0, "confirmed": None}
    assert load(built.out / "p").apply(tmp_path / "visits.csv").shape == (0, 2)


def test_confirmed_is_the_share_that_held_out_cases_show(build_spec, tmp_path):
    (tmp_path / "visits.csv").write_text("case,activity\n1,a\n1,b\n2,c\n2,d\n3,e\n3,a\n3,b\n")
    built = build_spec(
        LOG.replace("holdout: none", "holdout: last(33%)") + "patterns p from visits { top: all }"
    )
    assert built.metrics["p"] == {"concepts": 4, "edges": 4, "confirmed": 0.5}


@pytest.mark.parametrize(
    "damage", [{"patterns": ["99999"]}, {"concepts": ["-1"]}, {"states": [""]}, {"log": None}]
)
def test_a_damaged_model_is_refused(hospital, tmp_path, damage):
    stored = json.loads((hospital.out / "pathways/model.json").read_bytes())
    (tmp_path / "model.json").write_text(json.dumps(stored | {"model": stored["model"] | damage}))
    with pytest.raises(ModelError, match="damaged"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ('taxonomy t { "A": ["B"], "B": ["A"] }', "E0205", "cycle: `B` is in `A` is in `B`"),
        ('taxonomy t { "A": ["x"], "B": ["x"] }', "E0216", "`x` is in both `A` and `B`"),
        ('taxonomy t { "A": ["x"], "A": ["y"] }', "E0202", "`A` is given twice"),
        ("taxonomy t { }", "E0208", "at least 1"),
        ("patterns p from visits { state: { a: taxonomy(visits) } }", "E0208", "expected a taxonomy"),
        ("patterns p from visits { state: { a: set }, required: [b] }", "E0216", "`b` is required"),
        (
            "patterns p from visits { state: { a: interval(cuts: [2, 1]) } }",
            "E0208",
            "each cut must be larger",
        ),
        ("patterns p from visits { min_support: 2.5 }", "E0208", "a number of cases"),
        ("patterns p from visits { top: 0 }", "E0208", "`top` must be at least 1"),
    ],
)
def test_check_finds_mistakes_without_data(spec_file, text, code, words):
    (found,) = check(spec_file(LOG + text))
    assert (found.code.number, found.span.line) == (code, 2)
    assert words in found.message


def test_the_shared_care_spec_builds(shared, tmp_path):
    built = build(shared / "specs/care.loom", tmp_path / "out")
    assert [verdict.holds for verdict in built.verdicts] == [True, True]
    assert (built.out / "care/dot/lattice.dot").read_text().count("->") == 12


def test_the_shared_msnbc_spec_builds_with_the_known_deltas(shared, tmp_path):
    built = build(shared / "specs/msnbc.loom", tmp_path / "out")
    assert (built.metrics["lattice"]["concepts"], built.metrics["lattice"]["edges"]) == (23_100, 62_857)
    table = concepts_in(built.out / "stable")
    assert table["delta"].gather([0, 9, 99, 999]).to_list() == [26_109, 10_086, 2_311, 418]
    assert table["delta"].sum() == 1_218_362
    assert table.select("pattern", "support").row(0) == ("frontpage then frontpage then frontpage", 64_107)
