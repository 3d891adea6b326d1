import pytest

from caseloom.runtimes.errors import DataError
from tests.runtimes.importing.support import first_steps, imported, traces

MARKED = '<place id="i"><initialMarking><text>1</text></initialMarking></place>'


def transition(key, source, target, attributes="", inside="", name=None):
    return (
        f'<transition id="{key}" {attributes}><name><text>{name or key}</text></name>{inside}</transition>'
        f'<arc id="{key}1" source="{source}" target="{key}"/>'
        f'<arc id="{key}2" source="{key}" target="{target}"/>'
    )


def branches(**guards):
    """The task A sets `n`. A choice follows."""
    first = transition("A", "i", "p", inside="<writeVariable>n</writeVariable>")
    rest = (transition(key, "p", "o", f'guard="{guard}"') for key, guard in guards.items())
    return f'{MARKED}<place id="p"/><place id="o"/>{first}{"".join(rest)}'


@pytest.fixture
def net(tmp_path):
    def read(contents, after="", **options):
        path = tmp_path / "net.pnml"
        path.write_text(f'<pnml><net id="n"><page id="page">{contents}</page>{after}</net></pnml>')
        return imported(path, **options)

    return read


def test_a_person_chooses_among_the_guards_that_hold(net):
    model, remarks = net(branches(B="n &gt; 5", C="(n &gt; 8) || n == 0", D="n == 1"))
    found = [first_steps(model, {"n": n}) for n in (6, 9, 0, 2)]
    assert found == [(["B"], []), ([], ["B", "C"]), (["C"], []), ([], ["B", "C", "D"])]
    assert "no condition holds after A" in remarks
    assert (model.variables["n"].set_by, model.variables["n"].at_start) == (("A",), False)


def test_guards_can_be_ignored(net):
    model, remarks = net(branches(B="n' &gt; n", C="true"), conditions="ignore")
    assert not model.decisions
    assert "ignored 1 guard" in remarks


def test_pages_references_weights_and_ids_that_are_no_names(net):
    double = '<arc id="a" source="1-a" target="p"><inscription><text>1</text></inscription></arc>'
    page = (
        f'<page id="inner"><referencePlace id="r" ref="p"/><place id="o"/>{transition("B", "r", "o")}</page>'
    )
    final = '<finalmarkings><marking><place idref="o"><text>2</text></place></marking></finalmarkings>'
    model, _ = net(f'{MARKED}<place id="p"/>{transition("1-a", "i", "p", name="A")}{double}{page}', final)
    assert traces(model.net) == {("A", "B", "B")}
    assert list(model.net.by_id) == ["x1_a", "B"]


def test_a_woped_step_that_joins_and_splits_occurs_once(net):
    centre = '<place id="c"><toolspecific tool="WoPeD"><operator id="t" type="106"/></toolspecific></place>'
    halves = transition("t_op_1", "i", "c", name="A") + transition("t_op_2", "c", "o", name="A")
    assert traces(net(f'{MARKED}{centre}<place id="o"/>{halves}')[0].net) == {("A",)}


PLAIN = branches(B="true")


def arc(inside):
    return f'<arc id="odd" source="i" target="B">{inside}</arc>'


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (
            PLAIN + arc("<arctype><text>inhibitor</text></arctype>"),
            "the arc `odd`: it is of the kind `inhibitor`",
        ),
        (PLAIN + arc('<type value="reset"/>'), "the arc `odd`: it is of the kind `reset`"),
        (PLAIN + arc("<inscription><text>x</text></inscription>"), "`odd`: `x` is not a number of tokens"),
        (PLAIN + arc("<inscription><text>5000</text></inscription>"), "from 0 to 1,000"),
        (PLAIN + arc("<hlinscription/>"), "`odd`: it belongs to a high-level net"),
        (PLAIN + '<arc id="odd" source="i" target="o"/>', "`odd`: it joins two places"),
        (PLAIN + '<arc id="odd" source="i" target="Z"/>', "`odd`: the net has no place or transition `Z`"),
        (PLAIN + '<place id="B"/>', "has the same id"),
        (PLAIN + '<place id="q"/>' + transition("C", "p", "q"), "no final marking, and `o`, `q` could each"),
        (branches(B="n &gt; 1"), "the transition `B`.* is at no choice"),
        (branches(B="n' &gt; 1", C="true"), "the transition `B`: its condition"),
        (MARKED, "it has no transition"),
    ],
)
def test_what_cannot_be_represented_is_named(contents, message, net):
    with pytest.raises(DataError, match=message):
        net(contents)
