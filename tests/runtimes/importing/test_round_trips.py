"""What Caseloom exports imports again with the same behaviour, and a user's drawing survives an export."""

import itertools
import random
from types import SimpleNamespace

import pytest
from lxml import etree

from caseloom.compiler.exporters.engines.camunda7 import write_camunda7
from caseloom.compiler.exporters.engines.spiff import write_spiff
from caseloom.compiler.exporters.pnml import write_pnml, write_prom
from caseloom.compiler.exporters.standard import write_bpmn
from caseloom.runtimes.models.bookkeeping import Bookkeeping
from caseloom.runtimes.models.diagrams import Bounds
from caseloom.runtimes.models.processes import Decision, ProcessModel, Variable
from caseloom.runtimes.models.regions import as_unique
from caseloom.runtimes.models.running import RunningCase
from caseloom.runtimes.models.tables import ROUTING_OUTPUTS, Rule, Table, stated_routing
from caseloom.runtimes.models.trees import block, net_of
from tests.engines.spiff_engine import SpiffEngine
from tests.planted import planted_log
from tests.random_tables import NAMES, VALUES, random_cell
from tests.runtimes.importing.support import bpmn_file, bpmn_schema, imported, steps, traces
from tests.runtimes.importing.test_shared_models import BPMN, PNML

WRITERS = {"bpmn": write_bpmn, "pnml": write_pnml, "prom": write_prom, "camunda7": write_camunda7}


def exported(model, target, folder):
    WRITERS[target](SimpleNamespace(model=model), "flow", folder / target)
    return next((folder / target).glob("*.[bp][pn]m[nl]"))


def random_process(dice):
    names = iter(dice.sample(VALUES["text"], 16))

    def tree(depth):
        if not depth or dice.random() < 0.1:
            return next(names)
        operator = dice.choice(["sequence", "choice", "choice", "parallel", "loop"])
        skip = [None] * (operator == "choice" and dice.random() < 0.3)
        return block(operator, tree(depth - 1), tree(depth - 1), *skip)

    net = net_of(tree(3))
    types = {name: dice.choice(list(VALUES)) for name in dice.sample(NAMES, 3)}
    decisions = {}
    for choice in ProcessModel(net=net).choices:
        rules = tuple(
            Rule(
                when={name: random_cell(dice, types[name], VALUES) for name in dice.sample(list(types), 2)},
                then=stated_routing(dice.choice([*choice.branches, None])),
            )
            for _ in range(dice.randint(0, 4))
        )
        otherwise = stated_routing(dice.choice([*choice.branches, None]))
        table = Table(
            name="t", inputs=types, outputs=ROUTING_OUTPUTS, rules=rules, hit="first", otherwise=otherwise
        )
        if rules:
            decisions[choice.id] = Decision(tables=(as_unique(table),))
    variables = {
        name: Variable(type=found, at_start=True, set_by=net.activities) for name, found in types.items()
    }
    return ProcessModel(net=net, decisions=decisions, variables=variables)


def leads_to(net, key):
    """The activities that can come first on a branch, with "" for the end."""
    found, waiting = set(), [net.by_id[key]]
    for step in waiting:
        found |= {step.label} if step.label else {"" for place in step.outputs if place in net.final}
        waiting += [
            t for place in step.outputs for t in net.consumers[place] if not step.label and t not in waiting
        ]
    return sorted(found)


def questions_of(case):
    """For each waiting choice, where the branches that a person may take lead."""
    net = case.books.model.net
    found = [
        sorted(
            ((leads_to(net, choice.branches[each]), each, choice) for each in case.allowed(choice)),
            key=lambda b: b[0],
        )
        for choice in case.questions
    ]
    return sorted(found, key=lambda branches: [each[0] for each in branches])


def assert_routes_alike(model, again, dice, pool=VALUES):
    """Both are given the same values and answers. Branches are matched by their first activities."""
    for _ in range(10):
        cases = [RunningCase(Bookkeeping(each)) for each in (model, again)]

        def values():
            supplied = {name: each for name, each in model.variables.items() if each.source == "attribute"}
            return {name: dice.choice([*pool[each.type], None]) for name, each in supplied.items()}

        given = values()
        for case in cases:
            case.start(given)
        for _ in range(25):
            tasks = [sorted(case.tasks, key=lambda each: each.label) for case in cases]
            asked = list(map(questions_of, cases))
            assert [each.label for each in tasks[0]] == [each.label for each in tasks[1]]
            offered = [[[each[0] for each in branches] for branches in own] for own in asked]
            assert offered[0] == offered[1]
            if asked[0]:
                at = dice.randrange(len(asked[0][0]))
                for case, own in zip(cases, asked, strict=True):
                    _, branch, choice = own[0][at]
                    case.choose(choice, branch)
            elif tasks[0]:
                at, given = dice.randrange(len(tasks[0])), values()
                for case, own in zip(cases, tasks, strict=True):
                    case.complete(own[at], given)


@pytest.mark.parametrize("target", ["bpmn", "pnml", "prom"])
def test_random_processes(target, tmp_path):
    dice = random.Random(target)
    for _ in range(25):
        model = random_process(dice)
        again = imported(exported(model, target, tmp_path))[0]
        assert traces(again.net, 5) == traces(model.net, 5)
        assert again.variables == model.variables
        assert_routes_alike(model, again, dice)


@pytest.mark.parametrize("target", ["pnml", "prom"])
@pytest.mark.parametrize("name", [*PNML, *BPMN])
def test_shared_models_as_nets(name, target, shared, tmp_path):
    model = imported(next(shared.glob(f"data/models/*/{name}.*")))[0]
    again = imported(exported(model, target, tmp_path))[0]
    assert again.net.transitions == model.net.transitions
    assert (again.net.initial, again.net.final) == (model.net.initial, model.net.final)
    assert again.decisions.keys() == model.decisions.keys()
    assert_routes_alike(
        model, again, random.Random(0), VALUES | {"number": [0, 7, 20, 39, 80], "text": ["yes", "no"]}
    )


def shapes_of(path):
    return {
        each.get("bpmnElement"): Bounds(
            *(round(float(each.find("{*}Bounds").get(side)), 4) for side in Bounds._fields)
        )
        for each in etree.parse(path).iter("{*}BPMNShape")
    }


def assert_drawing_survives(path, target, folder):
    model = imported(path)[0]
    written = exported(model, target, folder)
    before, after = etree.parse(path), etree.parse(written)
    bpmn_schema().assertValid(after)
    drawn, kept = shapes_of(path), shapes_of(written)
    data = {each.get("id") for each in before.iter("{*}dataObjectReference", "{*}dataStoreReference")}
    assert {key: kept.get(key) for key in drawn} == {
        key: None if key in data and target != "bpmn" else box for key, box in drawn.items()
    }
    for tag in ("sequenceFlow", "lane", "subProcess", *["process", "potentialOwner"] * (target == "bpmn")):
        ids, ours = (
            {each.get("id") for each in tree.iter(f"{{*}}{tag}") if each.prefix != "qbp"}
            for tree in (before, after)
        )
        assert ids <= ours
    flows = {each.id: each for each in imported(written, conditions="ignore")[0].diagram.flows}
    for flow in model.diagram.flows:
        assert len(flows[flow.id].waypoints) > 1
        if flow.waypoints and flows[flow.id].target == flow.target:
            assert [*itertools.chain(*flows[flow.id].waypoints)] == pytest.approx(
                [*itertools.chain(*flow.waypoints)]
            )
    nodes = {
        key: kept[key]
        for key, each in model.diagram.nodes.items()
        if each.kind != "subprocess" and key in drawn
    }
    assert not any(kept[key].overlaps(box) for key in kept.keys() - drawn.keys() for box in nodes.values())
    if target == "bpmn":
        assert traces(imported(written)[0].net) == traces(model.net)
    return after


@pytest.mark.parametrize("target", ["bpmn", "camunda7"])
@pytest.mark.parametrize("name", [*BPMN, "miwg_a21"])
def test_shared_drawings_keep_their_ids_and_coordinates(name, target, shared, tmp_path):
    assert_drawing_survives(shared / f"data/models/bpmn/{name}.bpmn", target, tmp_path)


@pytest.mark.parametrize("target", ["bpmn", "camunda7"])
@pytest.mark.parametrize("name", ["camunda_c70", "miwg_a40", "miwg_a41"])
def test_lanes_and_subprocesses_survive(name, target, shared, tmp_path):
    tree = etree.parse(shared / f"data/models/bpmn/{name}.bpmn")
    etree.strip_elements(tree, "{*}messageFlow", "{*}multiInstanceLoopCharacteristics")
    for process in tree.findall("{*}process")[:-1]:
        tree.getroot().remove(process)
    known = {each.get("id") for each in tree.iter("*")}
    gone = [each.get("id") for each in tree.iter("{*}participant") if each.get("processRef") not in known]
    for shape in list(tree.iter("{*}BPMNShape")):
        if shape.get("bpmnElement") in gone or shape.get("bpmnElement") not in known:
            shape.getparent().remove(shape)
    tree.write(tmp_path / "model.bpmn")
    after = assert_drawing_survives(tmp_path / "model.bpmn", target, tmp_path)
    in_lanes = {each.text for each in after.iter("{*}flowNodeRef")}
    assert {each.get("id") for each in after.iterfind("{*}process/{*}userTask")} <= in_lanes


@pytest.mark.parametrize("target", ["bpmn", "camunda7"])
def test_a_file_without_coordinates_is_laid_out(target, tmp_path):
    inner = f'<subProcess name="Inner">{steps("B x C, x D")}</subProcess>'
    start = '<startEvent ><messageEventDefinition messageRef="order"/></startEvent>'
    path = bpmn_file(tmp_path, steps("start A S end", S=inner, start=start), '<message id="order"/>')
    after = assert_drawing_survives(path, target, tmp_path)
    assert {"A", "B", "S", "x"} <= shapes_of(tmp_path / target / "process.bpmn").keys()
    assert (after.find(".//{*}messageEventDefinition") is not None) == (target == "bpmn")


def test_rules_in_words_do_not_pile_up(tmp_path):
    first = exported(
        imported(exported(random_process(random.Random(1)), "bpmn", tmp_path))[0], "bpmn", tmp_path
    )
    second = exported(imported(first)[0], "bpmn", tmp_path / "again")
    assert (
        first.read_bytes().count(b"<bpmn:documentation")
        == second.read_bytes().count(b"<bpmn:documentation")
        > 0
    )
    assert not any(node.documentation for node in imported(second)[0].diagram.nodes.values())


def test_mined_rules_are_added_to_a_drawing(build_spec, tmp_path):
    planted_log(400).write_csv(tmp_path / "log.csv")
    build_spec('log cases from "log.csv"\nprocess flow from cases\nexport flow to bpmn', "plain")
    drawing = tmp_path / "plain/flow/bpmn/process.bpmn"
    out = build_spec(
        f'log cases from "log.csv"\nprocess flow from "{drawing.as_posix()}"\n'
        "decisions routing from flow { log: cases }\nexport routing to bpmn, camunda7"
    ).out
    for target, sign in (("bpmn", b"amount &gt; 500"), ("camunda7", b"decisionRef")):
        written = out / "routing" / target / "process.bpmn"
        assert shapes_of(drawing).items() <= shapes_of(written).items()
        assert sign in written.read_bytes()
        bpmn_schema().assertValid(etree.parse(written))
    assert {"count", "attribute"} <= {
        each.source for each in imported(out / "routing/bpmn/process.bpmn")[0].variables.values()
    }


@pytest.mark.parametrize("n", [0, 9])
def test_an_engine_runs_a_drawing_as_our_evaluator_does(n, tmp_path):
    inner = steps("start1 B x C end1, x D p E end2, p F end3", {"x_C": "${n < 5}"})
    path = bpmn_file(
        tmp_path, steps("start A S G end, A H end4", S=f'<subProcess name="S">{inner}</subProcess>')
    )
    model, engine = imported(path)[0], SpiffEngine()
    write_spiff(SimpleNamespace(model=model), "flow", tmp_path / "spiff")
    engine.deploy(tmp_path / "spiff")
    instance, case, done = engine.start("flow", {}), RunningCase(Bookkeeping(model)), []
    case.start({})
    while case.tasks:
        assert sorted(engine.open(instance)) == sorted(each.id for each in case.tasks)
        task = min(case.tasks, key=lambda each: each.id)
        values = {"n": n} if task.id == "B" else {}
        engine.complete(instance, task.id, values)
        case.complete(task, values)
        done.append(task.id)
    assert engine.over(instance)
    assert "".join(done) == ("ABDEFGH" if n else "ABCGH")
