"""Models that other tools wrote, held against pm4py's reading of the same files."""

import random
import re

import pm4py
import pytest
from lxml import etree

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.models.nets import Net, Transition
from caseloom.runtimes.models.soundness import find_flaw
from tests.runtimes.importing.support import bpmn_schema, imported, traces
from tests.runtimes.nets.support import is_sound_by_woflan

pytestmark = pytest.mark.filterwarnings("ignore")
PNML = ["pm4py_road_fines", "prom_a12", "prom_a22", "prom_a32", "prom_running_example", "road_fines_dpn"]
SLOW_FOR_WOFLAN = ["pm4py_road_fines", "prom_a32"]
WOPED = ["woped_insurance", "woped_subprocesses"]
BPMN = [
    *("camunda_a20", "camunda_c11", "miwg_a10", "miwg_a20", "miwg_c11"),
    *("pm4py_running_example", "signavio_a20", "signavio_credit"),
]


@pytest.fixture
def file_of(shared):
    return lambda name: next(shared.glob(f"data/models/*/{name}.*"))


def from_pm4py(net, initial, final):
    def side(arcs, end):
        return tuple(str(getattr(each, end).name) for each in arcs for _ in range(each.weight))

    return Net(
        places=tuple(str(each.name) for each in net.places),
        transitions=tuple(
            Transition(
                id=str(each.name),
                label=each.label,
                inputs=side(each.in_arcs, "source"),
                outputs=side(each.out_arcs, "target"),
            )
            for each in net.transitions
        ),
        initial=tuple(sorted(each.name for each in initial.elements())),
        final=tuple(sorted(each.name for each in final.elements())),
    )


@pytest.mark.parametrize("name", [*PNML, "woped_insurance"])
def test_pm4py_reads_the_same_net(name, file_of):
    def shape(net):
        steps = sorted(
            (each.label or "", sorted(each.inputs), sorted(each.outputs)) for each in net.transitions
        )
        return steps, net.initial, net.final

    theirs = pm4py.read_pnml(str(file_of(name)), auto_guess_final_marking=True)
    assert shape(imported(file_of(name))[0].net) == shape(from_pm4py(*theirs))


def test_woped_subprocesses_are_spelled_out(file_of):
    found = traces(imported(file_of("woped_subprocesses"))[0].net)
    inner = [["sub1_t1", each, "sub1_sub1_t2", "sub1_sub1_t3"] for each in ("sub1_t2", "sub1_t3")]
    assert found == {("t1", *each[:at], "t2", *each[at:], "t3") for each in inner for at in range(5)}


@pytest.mark.parametrize("name", BPMN)
def test_pm4py_finds_the_same_traces_in_a_diagram(name, file_of, tmp_path):
    # pm4py fails on an association with a loose end, and drops line breaks with no space in their place.
    tree = etree.parse(file_of(name))
    etree.strip_elements(tree, "{*}association")
    for each in tree.xpath("//*[@name]"):
        each.set("name", " ".join(each.get("name").split()))
    tree.write(tmp_path / "plain.bpmn")
    theirs = from_pm4py(*pm4py.convert_to_petri_net(pm4py.read_bpmn(str(tmp_path / "plain.bpmn"))))
    assert traces(imported(file_of(name))[0].net, 10) == traces(theirs, 10) != set()


@pytest.mark.parametrize(
    "name", [*(each for each in PNML if each not in SLOW_FOR_WOFLAN), *WOPED, *BPMN, "miwg_a21"]
)
def test_soundness_agrees_with_woflan(name, file_of):
    net = imported(file_of(name))[0].net
    assert (find_flaw(net) is None) == is_sound_by_woflan(net) == (name != "woped_insurance")


def test_soundness_agrees_with_woflan_after_an_arc_is_moved(file_of):
    dice, verdicts = random.Random(0), []
    for name in ["prom_a12", "prom_running_example", "woped_subprocesses"] * 10:
        net = imported(file_of(name))[0].net
        steps, at = list(net.transitions), dice.randrange(len(net.transitions))
        place = dice.choice([each for each in net.places if each not in (*net.initial, *steps[at].outputs)])
        steps[at] = steps[at].model_copy(update={"outputs": (place, *steps[at].outputs[1:])})
        net = Net(places=net.places, transitions=tuple(steps), initial=net.initial, final=net.final)
        verdicts.append(find_flaw(net) is None)
        assert verdicts[-1] == is_sound_by_woflan(net)
    assert set(verdicts) == {True, False}


@pytest.mark.parametrize(
    ("name", "process", "message"),
    [
        ("camunda_c70", None, "the service task `Publish on other platforms` .* multi-instance"),
        ("miwg_a30", None, "the boundary event `Boundary Intermediate Event Non-Interrupting Message`"),
        ("miwg_a40", "Pool", "the message flow `Message Flow 1`"),
        ("miwg_a40", "WFP-6-2", "the message flow `Message Flow 1`"),
        ("miwg_a41", "Pool 1", "the message flow `Message Flow"),
        ("miwg_a41", "Pool 2", "the message flow `Message Flow"),
    ],
)
def test_the_other_diagrams_are_refused_by_name(name, process, message, file_of):
    with pytest.raises(DataError, match=message):
        imported(file_of(name), process=process)


def test_mined_guards_open_the_branches_that_they_say(file_of):
    path, dice = file_of("road_fines_dpn"), random.Random(0)
    model = imported(path)[0]
    guards = {each.get("id"): each.get("guard", "true") for each in etree.parse(path).iter("transition")}
    code = {
        key: text.replace("&&", " and ").replace("||", " or ").replace("true", "True")
        for key, text in guards.items()
    }
    bounds = sorted({float(each) for text in guards.values() for each in re.findall(r"[\d.]+", text)})
    assert len(model.decisions) == 5
    for _ in range(300):
        values = {name: dice.choice(bounds) + dice.choice([0, 0.01]) for name in model.variables}
        values["points"] = dice.choice([0, 0, 2])
        for choice in (each for each in model.choices if each.id in model.decisions):
            rule = model.decisions[choice.id].table.rule_for(values)
            ours = [
                each
                for each in choice.branches
                if rule.then["next"] in (each, None) and each not in rule.barred
            ]
            assert ours == [each for each, key in choice.branches.items() if eval(code[key], {}, values)]


def test_a_spec_builds_and_exports_every_model_that_imports(file_of, build_spec):
    diagrams = [*BPMN, "miwg_a21"]
    lines = [f'process {name} from "{file_of(name).as_posix()}"' for name in (*diagrams, *PNML, *WOPED)]
    lines += [f"export {name} to bpmn, camunda7" for name in diagrams]
    out = build_spec("\n".join(lines)).out
    written = list(out.glob("*/*/process.bpmn"))
    assert len(written) == 2 * len(diagrams)
    for path in written:
        bpmn_schema().assertValid(etree.parse(path))
