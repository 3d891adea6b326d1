import json
import random
from xml.sax.saxutils import escape

import polars as pl
import pytest
from lxml import etree

from caseloom.compiler.exporters.standard import write_dmn
from caseloom.runtimes import load
from caseloom.runtimes.errors import DataError
from caseloom.runtimes.models.importing import TableFileOptions, read_tables
from caseloom.runtimes.models.tables import TableChain
from caseloom.runtimes.tables import import_table, tables_result
from tests.random_tables import POLICIES, random_inputs, random_table
from tests.runtimes.tables.support import chained

VERSIONS = [
    "http://www.omg.org/spec/DMN/20151101/dmn.xsd",
    "http://www.omg.org/spec/DMN/20180521/MODEL/",
    *(f"https://www.omg.org/spec/DMN/{day}/MODEL/" for day in (20191111, 20211108, 20230324)),
]


def decision(key, inputs, rules, outputs='<output name="out"/>', table="", requires=()):
    """`inputs` maps each expression to its type. A rule lists its cells, then its results."""
    parts = [
        f'<input id="{key}_in"><inputExpression typeRef="{found}">'
        f"<text>{escape(text)}</text></inputExpression></input>"
        for text, found in inputs.items()
    ]
    parts.append(outputs)
    for number, cells in enumerate(rules, 1):
        tags = ["inputEntry" if place < len(inputs) else "outputEntry" for place in range(len(cells))]
        entries = (
            f"<{tag}><text>{escape(cell)}</text></{tag}>" for tag, cell in zip(tags, cells, strict=True)
        )
        parts.append(f'<rule id="{key}_rule{number}">{"".join(entries)}</rule>')
    needs = "".join(
        f'<informationRequirement><requiredDecision href="#{each}"/></informationRequirement>'
        for each in requires
    )
    logic = f"<decisionTable {table}>{''.join(parts)}</decisionTable>"
    return f'<decision id="{key}" name="The {key}">{needs}{logic}</decision>'


@pytest.fixture
def read(tmp_path):
    def read(*parts, version=VERSIONS[2], **options):
        path = tmp_path / "model.dmn"
        path.write_text(f'<definitions xmlns="{version}">{"".join(parts)}</definitions>', encoding="utf-8")
        return import_table(path, TableFileOptions(**options))

    return read


def tck_value(holder):
    if (items := holder.find("{*}list")) is not None:
        return [tck_value(each) for each in items]
    if components := holder.findall("{*}component"):
        return {each.get("name"): tck_value(each) for each in components}
    value = holder.find("{*}value")
    kind = value.get("{http://www.w3.org/2001/XMLSchema-instance}type")
    return value.text if kind == "xsd:string" else json.loads(value.text or "null")


def test_every_tck_case_through_a_spec_and_apply(shared, build_spec):
    models = sorted(shared.glob("data/models/tck/*.dmn"))
    out = build_spec("\n".join(f'table t{n} from "{path.as_posix()}"' for n, path in enumerate(models))).out
    checked = 0
    for number, path in enumerate(models):
        cases = etree.parse(path.with_name(f"{path.stem}-test-01.xml")).findall("{*}testCase")
        rows = [
            {node.get("name"): tck_value(node) for node in case.iterfind("{*}inputNode")} for case in cases
        ]
        results = load(out / f"t{number}").apply(pl.DataFrame(rows)).drop(list(rows[0])).to_dicts()
        for case, result in zip(cases, results, strict=True):
            (node,) = case.findall("{*}resultNode")
            expected = tck_value(node.find("{*}expected"))
            hits = expected if isinstance(expected, list) else [expected]
            hits = [each if isinstance(each, dict) else {node.get("name"): each} for each in hits]
            if isinstance(expected, list):
                lists = {name: json.loads(text) for name, text in result.items()}
                assert lists == {name: [each[name] for each in hits] for name in hits[0]}, path.name
            else:
                assert result == hits[0], path.name
            checked += 1
    assert checked == 39


def test_the_other_shared_files(shared):
    folder = shared / "data/models/dmn"
    dish = import_table(folder / "camunda_dish.dmn")
    assert dish.model.evaluate({"season": "Spring", "guestCount": 5}) == {"desiredDish": "Steak"}
    assert dish.metrics.values() == {"rules": 6, "inputs": 2}
    with pytest.raises(DataError, match="the input `input_1`: it has no expression"):
        read_tables(folder / "camunda_complex.dmn")
    for path in folder.glob("dmnjs_*"):
        season = read_tables(path, TableFileOptions(decision="Season decision"))
        assert season.evaluate({"temperature": 30}) == {"season": "Spring"}
        assert read_tables(path, TableFileOptions(decision="guestCount")).inputs == {"dayType": "text"}
        for name, message in (
            (None, "more than one decision: `Dish Decision`, `It's lit`"),
            ("Dish Decision", "the input `Season` .* `return getSeason"),
            ("It's lit", "the decision `It's lit` .* `literalExpression`"),
        ):
            with pytest.raises(DataError, match=message):
                read_tables(path, TableFileOptions(decision=name))


def assert_survives_export(chain, rows, folder):
    write_dmn(tables_result(chain), "block", folder)
    again = read_tables(folder / "decisions.dmn")
    assert (again.inputs, again.table.outputs) == (chain.inputs, chain.table.outputs)
    assert [again.evaluate(row) for row in rows] == [chain.evaluate(row) for row in rows]


@pytest.mark.parametrize("hit", POLICIES)
def test_our_export_imports_with_the_same_behaviour(hit, tmp_path):
    dice = random.Random(hit)
    for _ in range(25):
        table = random_table(dice, "t", hit)
        assert_survives_export(TableChain(tables=(table,)), random_inputs(dice, table, 60), tmp_path)
    for _ in range(8):
        assert_survives_export(*chained(dice, hit), tmp_path)


@pytest.mark.parametrize("version", VERSIONS)
def test_null_keeps_the_meaning_that_dmn_gives_it(version, read):
    rules = [("< 5", "-", "1"), ("not(< 5)", "-", "2"), ("-", 'not("a")', "3"), ("null", "null", "4")]
    tables = read(
        decision("d", {"n": "feel:number", "t": "string"}, rules, table='hitPolicy="COLLECT"'),
        version=version,
    )
    assert tables.model.evaluate({}) == [{"out": 3}, {"out": 4}]


@pytest.mark.parametrize("expression", ["The size", "size", "The size.band", "band"])
def test_a_required_decision_is_read_as_any_engine_names_it(expression, read):
    size = decision(
        "size", {"n": "integer"}, [("< 5", '"small"'), (">= 5", '"big"')], '<output name="band"/>'
    )
    price = decision("price", {expression: "string"}, [('"big"', "9.5"), ('"small"', "")], requires=["size"])
    chain = read(price, size).model
    assert chain.inputs == {"n": "number"}
    assert [chain.evaluate({"n": n}) for n in (1, 7)] == [{"out": None}, {"out": 9.5}]


def test_declared_types_and_values(read):
    items = (
        '<itemDefinition name="tRisk"><typeRef>string</typeRef>'
        '<allowedValues><text>"low","high"</text></allowedValues></itemDefinition>'
        '<inputData name="Risk / grade"><variable name="Risk / grade" typeRef="tRisk"/></inputData>'
    )
    table = read(items, decision("d", {"Risk / grade": ""}, [("-", "true")], "<output/>")).model.table
    assert (table.inputs, table.outputs) == ({"Risk / grade": "text"}, {"The d": "boolean"})
    assert table.input_values == {"Risk / grade": ("low", "high")}
    assert table.evaluate({"Risk / grade": "unlisted"}) == {"The d": True}


def test_two_columns_on_one_input_must_both_hold(read):
    tables = read(decision("d", {"n": "number", " n": "number"}, [("> 5", "< 3", "1"), ("> 1", "< 3", "2")]))
    assert [tables.model.evaluate({"n": n})["out"] for n in (0, 2, 6)] == [None, 2, None]
    assert tables.model.table.number_of(0) == 2
    assert "left out rule 1" in tables.notes[0]


ONE = {"n": "number"}
LIST = decision("list", ONE, [("-", "1")], table='hitPolicy="COLLECT"')


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (
            [decision("d", ONE, [("1", "1"), ("> limit", "1")])],
            "the rule `d_rule2`: its cell `> limit` for `n`",
        ),
        ([decision("d", ONE, [('"a"', "1")])], "`d_rule1`.* where a number belongs"),
        (
            [decision("d", ONE, [("1", "n * 2")])],
            "`d_rule1`: its result `n \\* 2` for `out` is not a constant",
        ),
        ([decision("d", ONE, [("1", "1"), ("2", '"a"')])], "`d_rule2`.* where a number belongs"),
        ([decision("d", ONE, [("1",)])], "`d_rule1`: it has 0 cells for 1 output"),
        ([decision("d", {"a + b": "number"}, [])], "the input `d_in`: its expression `a \\+ b`"),
        ([decision("d", {"a and b": "boolean"}, [])], "the input `d_in`: its expression"),
        ([decision("d", {"t": "time"}, [])], "the input `d_in`: its type `time`"),
        ([decision("d", ONE, [], table='hitPolicy="LAST"')], "`The d`.* hit policy `LAST`"),
        ([decision("d", ONE, [("1", '"a"')], table='hitPolicy="COLLECT" aggregation="SUM"')], "of type text"),
        ([decision("d", ONE, [], '<output id="o"/><output name="b"/>')], "the output `o`: it has no name"),
        ([decision("d", ONE, [], requires=["elsewhere"])], "`The d`.* not in this file"),
        ([LIST, decision("d", {"list": ""}, [], requires=["list"])], "`d_in`: it reads all of `The list`"),
        (
            [decision(a, {b: ""}, [], requires=[b]) for a, b in ("ab", "ba")]
            + [decision("d", {"a": ""}, [], requires="a")],
            "requires itself",
        ),
        (
            [decision("a", {"n": "string"}, []), decision("d", {"a": "", **ONE}, [], requires="a")],
            "`n` is of type",
        ),
        ([], "the file has no decision"),
    ],
)
def test_what_cannot_be_represented_is_named(parts, message, read):
    with pytest.raises(DataError, match=message):
        read(*parts)


def test_an_unknown_decision_gets_a_suggestion(read):
    with pytest.raises(DataError, match="did you mean `The list`") as failure:
        read(LIST, decision="The lisst")
    assert failure.value.option == "decision"
