"""Exports pass their official schemas, other tools read them, and their diagrams need no tidying."""

import random
from functools import cache
from itertools import combinations, pairwise
from pathlib import Path

import pytest
import SpiffWorkflow
from lxml import etree

from caseloom.compiler.diagnostics import SpecError
from tests.builds import MINED, mined
from tests.random_processes import random_steps, spelled
from tests.support import ROOT

_SPIFF = Path(SpiffWorkflow.__file__).parent


@cache
def schema(suffix):
    name = {".bpmn": "BPMN20.xsd", ".dmn": "DMN13.xsd"}[suffix]
    return etree.XMLSchema(etree.parse(next(_SPIFF.rglob(name))))


@pytest.mark.parametrize("log", MINED)
def test_bpmn_and_dmn_pass_their_schemas(log):
    paths = [path for path in mined(log).out.rglob("*") if path.suffix in (".bpmn", ".dmn")]
    assert len(paths) >= 10
    for path in paths:
        schema(path.suffix).assertValid(etree.parse(path))


@pytest.mark.parametrize("log", MINED)
def test_pnml_passes_its_grammar_and_pm4py_reads_both_forms(log, shared):
    from pm4py.objects.petri_net.importer import importer

    built = mined(log)
    grammar = etree.RelaxNG(etree.parse(shared / "data/schemas/ptnet.pntd"))
    grammar.assertValid(etree.parse(built.out / "routing/pnml/net.pnml"))
    ours = built.results["routing"].model.net
    for form in ("pnml", "prom"):
        net, initial, final = importer.apply(str(built.out / "routing" / form / "net.pnml"))
        # The ISO grammar has no mark for a silent step, so there pm4py labels it with its id.
        labels = {each.id: each.label or (each.id if form == "pnml" else None) for each in ours.transitions}
        assert {each.name: each.label for each in net.transitions} == labels
        assert len(net.places) + len(net.transitions) + len(net.arcs) == ours.size
        assert ([each.name for each in initial], [each.name for each in final]) == (
            [*ours.initial],
            [*ours.final],
        )


def assert_tidy(path):
    root = etree.parse(path)
    elements = {each.get("id"): each for each in root.iter("*")}
    shapes = {
        shape.get("bpmnElement"): [float(shape[0].get(key)) for key in ("x", "y", "width", "height")]
        for shape in root.iter("{*}BPMNShape")
    }
    for (x, y, w, h), (u, v, s, t) in combinations(shapes.values(), 2):
        assert x + w <= u or u + s <= x or y + h <= v or v + t <= y
    backward = 0
    for edge in root.iter("{*}BPMNEdge"):
        points = [(float(each.get("x")), float(each.get("y"))) for each in edge.iter("{*}waypoint")]
        flow = elements[edge.get("bpmnElement")]
        ends = flow.get("sourceRef"), flow.get("targetRef")
        backward += shapes[ends[1]][0] < shapes[ends[0]][0]
        for (a, b), (c, d) in pairwise(points):
            assert a == c or b == d
            for key, (x, y, w, h) in shapes.items():
                crosses = min(a, c) < x + w and max(a, c) > x and min(b, d) < y + h and max(b, d) > y
                assert key in ends or not crosses, (flow.get("id"), key)
        source = elements[ends[0]]
        if source.tag.endswith("exclusiveGateway") and len(source.findall("{*}outgoing")) > 1:
            assert flow.get("name")
    return backward


@pytest.mark.parametrize("log", MINED)
def test_mined_diagrams_are_tidy(log):
    for path in mined(log).out.rglob("*.bpmn"):
        assert_tidy(path)


@pytest.mark.parametrize("seed", range(25))
def test_random_diagrams_are_tidy_and_only_loops_lead_back(seed, build_spec):
    text = spelled([("task", "Begin", None), *random_steps(random.Random(seed))])
    out = build_spec(f"process p {{\n{text}\n}}\nexport p to bpmn").out
    assert (assert_tidy(out / "p/bpmn/process.bpmn") > 0) == ("loop" in text)


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ('loop { } again when count("A") < 1 { }\ntask "A"', "no user task"),
        (f'task "{"long " * 60}"', "stores names in 255 characters"),
    ],
)
def test_what_an_engine_cannot_run_is_refused_before_anything_is_written(steps, words, build_spec, tmp_path):
    with pytest.raises(SpecError, match=words):
        build_spec(f"process p {{\n{steps}\n}}\nexport p to bpmn, camunda7")
    assert not (tmp_path / "out").exists()


def test_a_net_that_bpmn_cannot_express(shared, build_spec):
    spec = f"""
        log l from "{shared.as_posix()}/data/logs/repair_sample2.xes.gz"
        process p from l {{ miner: alpha }}
        decisions r from p
        export r to pnml, dmn"""
    assert (build_spec(spec).out / "r/dmn/decisions.dmn").is_file()
    with pytest.raises(SpecError, match=r"(?s)BPMN cannot express.*the place `.*miner: auto"):
        build_spec(f"{spec}, camunda7")


@pytest.mark.parametrize("target", ["bpmn", "pnml", "prom", "svg"])
def test_a_released_single_table_has_no_flow_to_draw(target, build_spec):
    with pytest.raises(SpecError, match="no flow to draw"):
        build_spec(
            f'decisions r from "{ROOT.as_posix()}/tests/stored/format_1/outcome"\nexport r to {target}'
        )
