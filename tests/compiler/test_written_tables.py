"""Written tables mean what they say, and their findings agree with brute force."""

import itertools
import random
from types import SimpleNamespace

import pytest

from caseloom.compiler import check
from caseloom.compiler.checks import check_spec
from caseloom.compiler.exporters.spec_text import write_loom
from caseloom.runtimes.models.tables import TableChain
from caseloom.runtimes.models.verification.tables import verify_table
from tests.random_tables import POLICIES, random_inputs, random_table

GRID = {
    "a": [-1, 0, 0.5, 1, 1.5, 2, 3],
    "b": [-1, 0, 0.5, 1, 1.5, 2, 3],
    "c": ["x", "y", "z"],
    "d": [True, False],
}
_SIGNS = {"<": "__lt__", "<=": "__le__", ">": "__gt__", ">=": "__ge__", "==": "__eq__", "!=": "__ne__"}


def random_condition(dice, depth=2):
    """Its text, and a function that gives true, false or unknown."""
    kind = dice.choice(["and", "or", "not", "test"]) if depth else "test"
    if kind == "not":
        text, holds = random_condition(dice, depth - 1)
        return f"not ({text})", lambda row: None if holds(row) is None else not holds(row)
    if kind != "test":
        (left, first), (right, second) = (random_condition(dice, depth - 1) for _ in range(2))
        decisive = kind == "or"

        def both(row):
            sides = first(row), second(row)
            return decisive if decisive in sides else None if None in sides else not decisive

        return f"({left}) {kind} ({right})", both
    name = dice.choice(list(GRID))
    if dice.random() < 0.1:
        return f"{name} is null", lambda row: row[name] is None
    sign, bound, values = dice.choice(list(_SIGNS)), dice.choice([0, 1, 2]), dice.sample(GRID["c"], 2)
    text, test = {
        "c": (f"c in {values}".replace("'", '"'), values.__contains__),
        "d": ("d", bool),
    }.get(name, (f"{name} {sign} {bound}", lambda value: getattr(float(value), _SIGNS[sign])(bound)))
    return text, lambda row: None if row[name] is None else test(row[name])


@pytest.mark.parametrize("hit", ["unique", "first"])
@pytest.mark.parametrize("seed", range(60))
def test_findings_agree_with_brute_force(seed, hit, spec_file):
    dice = random.Random(seed)
    rules = [random_condition(dice) for _ in range(dice.randint(1, 5))]
    lines = "\n".join(f"rule {text} -> {number}" for number, (text, _) in enumerate(rules, 1))
    checked = check_spec(
        spec_file(
            'table t {\ninputs: { a: number, b: number, c: ["x", "y", "z"], d: boolean }\n'
            f"outputs: {{ n: number }}\nhit: {hit}\n{lines}\n}}\nexport t to dmn"
        )
    )
    chain = checked.spec.blocks["t"].model
    rows = [
        dict(zip(GRID, row, strict=True))
        for row in itertools.product(*([*each, None] for each in GRID.values()))
    ]
    hits = [[number for number, (_, holds) in enumerate(rules, 1) if holds(row)] for row in rows]
    for row, numbers in zip(rows, hits, strict=True):
        assert chain.evaluate(row) == {
            "n": numbers[0] if len(numbers) == 1 or (numbers and hit == "first") else None
        }

    def messages(code):
        return [each.message for each in checked.diagnostics if each.code.number == code]

    def witness(message):
        pairs = (pair.split(": ") for pair in message[message.index("{") + 2 : -2].split(", "))
        words = {"true": True, "false": False, "none": None}
        return {k: words[v] if v in words else v.strip('"') if k == "c" else float(v) for k, v in pairs}

    has_gap = any(not numbers and None not in row.values() for row, numbers in zip(rows, hits, strict=True))
    assert len(messages("E0501")) == has_gap
    assert not any(holds(witness(each)) for each in messages("E0501") for _, holds in rules)
    pairs = {pair for numbers in hits for pair in itertools.combinations(numbers, 2) if hit == "unique"}
    found = {(int(each.split()[1]), int(each.split()[3])): witness(each) for each in messages("E0502")}
    assert found.keys() == pairs
    assert all(rules[number - 1][1](values) for pair, values in found.items() for number in pair)
    firing = {number for numbers in hits for number in (numbers[:1] if hit == "first" else numbers)}
    assert {int(each.split()[1]) for each in messages("E0503")} == set(range(1, len(rules) + 1)) - firing


@pytest.mark.parametrize("seed", range(44))
def test_a_table_printed_as_a_spec_gives_the_same_results(seed, tmp_path):
    dice = random.Random(seed)
    table = random_table(dice, "t", POLICIES[seed % len(POLICIES)])
    write_loom(SimpleNamespace(model=TableChain(tables=(table,))), "t", tmp_path)
    checked = check_spec(tmp_path / "model.loom")
    assert not checked.has_errors, "\n".join(map(str, checked.diagnostics))
    for row in random_inputs(dice, table, 50):
        assert checked.spec.blocks["t"].model.evaluate(row) == table.evaluate(row)


CHAIN = """
table level {
  inputs: { amount: number }
  outputs: { level: ["low", "high"], days: number }
  rule amount < 10 -> ["low", 1]
  otherwise -> ["high", 3]
}
table steps {
  inputs: { level: level.level, due: date }
  outputs: { step: text }
  hit: rule_order
  rule level == "high" -> "review"
  rule due < date("2024-02-01") -> "remind"
  test { amount: 10, due: date("2024-01-31") } -> ["review", "remind"]
  test { level: "low" } -> []
}
export steps to loom
"""


def test_chained_tables_and_their_tests(build_spec, spec_file):
    built = build_spec(CHAIN)
    again = check_spec(built.out / "steps/loom/model.loom").spec.blocks["steps"].model
    assert (
        again.evaluate({"amount": 11})
        == built.results["steps"].model.evaluate({"amount": 11})
        == [{"step": "review"}]
    )
    (failed,) = check(spec_file(CHAIN.replace("amount: 10,", "amount: 9,")))
    assert failed.message == 'the table gives ["remind"] here'


def test_a_large_table_with_one_small_gap():
    from benchmarks.checking import partition_table

    whole = partition_table(300, random.Random(0))
    assert verify_table(TableChain(tables=(whole,))) == []
    holed = whole.model_copy(update={"rules": whole.rules[:150] + whole.rules[151:]})
    assert [each.kind for each in verify_table(TableChain(tables=(holed,)))] == ["gap"]
