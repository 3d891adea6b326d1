"""Each expected trace and route follows from BPMN's own rules."""

import pytest

from caseloom.runtimes.errors import DataError
from caseloom.runtimes.models.soundness import find_flaw
from tests.runtimes.importing.support import bpmn_file, first_steps, imported, steps, traces

TERMINATE = "<endEvent ><terminateEventDefinition/></endEvent>"
CHOICE = "start A x, x B end, x C end, x D end"


@pytest.fixture
def drawn(tmp_path):
    return lambda contents, beside="", **options: imported(bpmn_file(tmp_path, contents, beside), **options)


def inner(*arguments, **elements):
    return f"<subProcess >{steps(*arguments, **elements)}</subProcess>"


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (steps("start A x B end1, x C end2"), "AB AC"),
        (steps("start p1 A p2 C end, p1 B p2"), "ABC BAC"),
        (steps("start A B p D end, A C p"), "ABCD ACBD"),
        (steps("start x A C end, x B C"), "AC BC"),
        (steps("start A x end, x B A"), "A ABA ABABA ABABABA"),
        (steps("start A B end, A C end"), "ABC ACB"),
        (steps("start p A end1, p x B end2, x C end3"), "AB BA AC CA"),
        (steps("start x1 p B end1, p x2, x1 A x2, x2 C end2"), "AC BC CB"),
        (steps("A B, C"), "ABC ACB CAB"),
        (steps("start A e B end", e="<intermediateThrowEvent />"), "AB"),
        (steps("start x A end1, x B end2", end2=TERMINATE), "A B"),
        (steps("start S D end", S=inner("start1 A B end1, A C end2")), "ABCD ACBD"),
        (steps("start S end", S=inner("A T", T=inner("start1 x B end1, x end1"))), "A AB"),
        (
            steps(
                "start A B C end", A='<subProcess name="A"/>', B='<callActivity name="B"/>', C="<sendTask />"
            ),
            "ABC",
        ),
    ],
)
def test_traces(contents, expected, drawn):
    net = drawn(contents)[0].net
    assert set(map("".join, traces(net))) == set(expected.split())
    assert find_flaw(net) is None


@pytest.mark.parametrize(
    ("paths", "kind"),
    [
        ("start x A p end, x B p", "deadlock"),
        ("start p1 A p2 end1, p1 x p2, x end2", "left_over"),
        ("start p A C end, p B C", "left_over"),
    ],
)
def test_a_flawed_drawing_stays_flawed(paths, kind, drawn):
    assert find_flaw(drawn(steps(paths))[0].net).kind == kind


def test_the_first_condition_that_holds_wins_and_then_the_default(drawn):
    conditions = {"x_B": "${n > 10}", "x_C": "=n > 5", "x_D": "${n > 0}"}
    model, remarks = drawn(steps(CHOICE, conditions, x='<exclusiveGateway default="x_D"/>'))
    assert [first_steps(model, {"n": n})[0] for n in (11, 10, 5, -1, None)] == [
        ["B"],
        ["C"],
        ["D"],
        ["D"],
        ["D"],
    ]
    assert "both hold when `n > 10`" in remarks
    assert (model.variables["n"].at_start, model.variables["n"].set_by) == (True, ("A",))


def test_a_person_decides_where_no_condition_does(drawn):
    model, remarks = drawn(steps(CHOICE, {"x_B": "n < 1", "x_C": "n = 1", "x_D": "n > 2"}))
    assert first_steps(model, {"n": 2}) == ([], ["B", "C", "D"])
    assert "when `n > 1 and n <= 2`" in remarks
    model, _ = drawn(steps(CHOICE, {"x_B": "n < 1"}))
    assert [first_steps(model, {"n": n}) for n in (0, 1)] == [(["B"], []), ([], ["C", "D"])]


def test_conditions_on_a_tasks_own_flows(drawn):
    model, remarks = drawn(steps("start A B end, A C end", {"A_B": "ok"}, A='<task name="A" default="A_C"/>'))
    assert [first_steps(model, {"ok": ok})[0] for ok in (True, False)] == [["B"], ["C"]]
    assert "added a gateway after the task `A`" in remarks


def test_numbers_and_empty_text_are_no_conditions(drawn):
    model, remarks = drawn(steps(CHOICE, {"x_B": "0.2", "x_C": "80 %", "x_D": " "}))
    assert not model.decisions
    assert "2 flows" in remarks


def test_other_text_is_refused_unless_conditions_are_ignored(drawn):
    contents = steps(CHOICE, {"x_B": "${checker.approves(order)}"})
    with pytest.raises(DataError, match="the sequence flow `x_B`: its condition") as failure:
        drawn(contents)
    assert "`conditions: ignore`" in failure.value.hint
    model, remarks = drawn(contents, conditions="ignore")
    assert first_steps(model, {}) == ([], ["B", "C", "D"])
    assert remarks == "ignored 1 condition"


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (steps("start G end", G="<inclusiveGateway />"), "the inclusive gateway `G`"),
        (steps("start G end", G="<eventBasedGateway />"), "the event based gateway `G`"),
        (steps("start G end", G="<intermediateCatchEvent />"), "the intermediate catch event `G`"),
        (steps("start G end", G="<transaction />"), "the transaction `G`"),
        (steps("start A end", A="<task ><standardLoopCharacteristics/></task>"), "`A`: it has a loop marker"),
        (steps("start A end", A='<task startQuantity="2"/>'), "`A`: it takes or gives several tokens"),
        (
            steps("start A end", end="<endEvent ><errorEventDefinition/></endEvent>"),
            "`end`: a net has no error",
        ),
        (steps("start S end", S=inner("A G", G="<complexGateway />")), "the complex gateway `G`"),
        (steps("start end, S", S='<subProcess triggeredByEvent="true"/>'), "`S`: it is started by an event"),
        (steps("start p A end1, p B end2", end2=TERMINATE), "`end2`: it would cancel other paths"),
        (steps("start p A end1, p x end2, x B A2 p", p='<task name="P"/>'), "`P`.* never joined"),
        (steps("start1 A end, start2 A"), "the start event `start2`: a case has one start"),
        (steps("start A end, B end"), "the task `B`: no flow leads to it"),
        (steps("start A end, B C B"), "the task `B`: no path leads to it"),
        (steps("start A end", {"A_end": "n > 1"}), "`A_end`.* is at no choice"),
        (steps("start A B end, A C end", {"A_B": "n > 1"}), "`A`: it takes some of its flows always"),
        (steps("start A B end, A C end", {"A_B": "n > 1", "A_C": "n > 2"}), "`A`: it may take several"),
        (steps(CHOICE, {"x_B": "n > 1", "x_C": 'n = "a"'}), "`x_C`.* where a number belongs"),
        (steps("start A end") + '<task id="A"/>', "has the same id"),
        (steps("start A end") + '<sequenceFlow id="f" sourceRef="A"/>', "`f`: it has a loose end"),
        (steps("start A end A"), "it leaves an end event"),
        ("", "the file has no process"),
    ],
)
def test_what_cannot_be_represented_is_named(contents, message, drawn):
    with pytest.raises(DataError, match=message):
        drawn(contents)


def test_one_of_several_pools(drawn):
    beside = (
        '<collaboration><participant id="a" name="Shop" processRef="drawn"/>'
        '<participant id="b" name="Bank" processRef="other"/></collaboration>'
        f'<process id="other">{steps("start1 B end1")}</process>'
    )
    with pytest.raises(DataError, match="more than one process: `Bank`, `Shop`"):
        drawn(steps("start A end"), beside)
    model, remarks = drawn(steps("start A end"), beside, process="Bank")
    assert model.net.activities == ("B",)
    assert "left out the participant `Shop`" in remarks


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is not a BPMN or PNML file"),
        ("<definitions><process>", "cut short"),
        ("<html/>", "starts with `<html>`"),
        ("<definitions/>", "not BPMN 2.0"),
        ("<definitions><decision/></definitions>", "import it as a `table`"),
        ('<!DOCTYPE pnml [<!ENTITY a "b">]><pnml>&a;</pnml>', "declares entities"),
    ],
)
def test_files_that_are_no_models(content, message, tmp_path):
    (tmp_path / "model.bpmn").write_text(content)
    with pytest.raises(DataError, match=message):
        imported(tmp_path / "model.bpmn")
