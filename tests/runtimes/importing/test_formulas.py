"""Conditions and cells, with what each language says of the values tried."""

import random

import pytest

from caseloom.runtimes.errors import LimitError
from caseloom.runtimes.models.importing.elements import UnreadableError
from caseloom.runtimes.models.importing.formulas import SUBJECT, parse_cell, parse_condition
from caseloom.runtimes.models.importing.meanings import boxes_of

DAY = 1706659200
TRIED = {
    "number": [None, -1.5, 0, 1, 3, 5, 6],
    "text": [None, "a", "b", 'q"\n😀'],
    "boolean": [None, True, False],
    "date": [None, DAY - 3600, DAY, DAY + 1],
}


def holds(boxes, values):
    return any(all(cell.accepts(values[name]) for name, cell in box.items()) for box in boxes)


def accepted(condition, name, value_type):
    boxes = boxes_of(condition, {name: value_type})
    return [value for value in TRIED[value_type] if holds(boxes, {name: value})]


@pytest.mark.parametrize(
    ("text", "value_type", "expected"),
    [
        ("-", "boolean", [None, True, False]),
        (" ", "boolean", [None, True, False]),
        ("false", "boolean", [False]),
        ("not(true)", "boolean", [None, False]),
        ("<= -1.5, >5", "number", [-1.5, 6]),
        ("[1..5]", "number", [1, 3, 5]),
        ("]1..5[", "number", [3]),
        ("(.5..5), 6", "number", [1, 3, 6]),
        ("not([0..5])", "number", [-1.5, 6]),
        ("not(0, 1, 3)", "number", [None, -1.5, 5, 6]),
        ("!= 0 /* not zero */", "number", [None, -1.5, 1, 3, 5, 6]),
        ("null, 1e0", "number", [None, 1]),
        ("? > 0 and ? < 5", "number", [1, 3]),
        ("not(? > 0) or ? = 6", "number", [-1.5, 0, 6]),
        ("? is not None and (? == 1 or ? >= 6)", "number", [1, 6]),
        ('"a","b"', "text", ["a", "b"]),
        ('not("a")', "text", [None, "b", 'q"\n😀']),
        ("not(null)", "text", ["a", "b", 'q"\n😀']),
        (r'"q\"\n\ud83d\ude00"', "text", ['q"\n😀']),
        ('== "a"', "text", ["a"]),
        ('>= date("2024-01-31")', "date", [DAY, DAY + 1]),
        ('date and time("2024-01-31T00:00:00+01:00")', "date", [DAY - 3600]),
        ('[@"2024-01-01"..@"2024-01-31")', "date", [DAY - 3600]),
    ],
)
def test_cells(text, value_type, expected):
    assert accepted(parse_cell(text), SUBJECT, value_type) == expected


@pytest.mark.parametrize(
    ("text", "name", "value_type", "expected"),
    [
        ("${x > 3}", "x", "number", [5, 6]),
        ("#{x ge 3 && x ne 5}", "x", "number", [3, 6]),
        ("${!(x < 5)}", "x", "number", [None, 5, 6]),
        ("=not(x < 5)", "x", "number", [5, 6]),
        ("5 <= order.total", "order.total", "number", [5, 6]),
        ("= loan amount between 1 and 3", "loan amount", "number", [1, 3]),
        ("`a-b` in [0..1]", "a-b", "number", [0, 1]),
        ("x in (0, > 5)", "x", "number", [0, 6]),
        ("x not in ['a', None]", "x", "text", ["b", 'q"\n😀']),
        ("${empty x}", "x", "text", [None]),
        ('${execution.getVariable("x y") == "a"}', "x y", "text", ["a"]),
        ("bpmn:getDataObject('x') = 'b'", "x", "text", ["b"]),
        ("not(bpmn:getDataObject('x'))", "x", "boolean", [None, False]),
        ("$x = true()", "x", "boolean", [True]),
        ("=not(x)", "x", "boolean", [False]),
        ("${!x}", "x", "boolean", [None, False]),
    ],
)
def test_conditions(text, name, value_type, expected):
    assert accepted(parse_condition(text), name, value_type) == expected


@pytest.mark.parametrize(
    "text",
    [
        *(
            "x > y",
            "x + 1 > 2",
            "x - 1 > 2",
            "check(x)",
            "x.size() > 1",
            "credit is fine",
            "Credit OK",
            "x' > 1",
        ),
        *("x >", "(x > 1", '"x"', "x > 1e999", 'x > date("soon")', 'x > "a"', "x = true", "? > 1", "${}"),
        "(" * 500 + "x" + ")" * 500,
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(UnreadableError):
        boxes_of(parse_condition(text), {"x": "number"})


@pytest.mark.parametrize("text", ["gold", "> limit", "other > 1", "1, ", "[1..]", "1 2", 'matches(?, "a")'])
def test_a_cell_reads_only_its_own_input(text):
    with pytest.raises(UnreadableError):
        parse_cell(text)


def test_random_conditions_agree_with_python():
    dice = random.Random(0)

    def condition(depth):
        if not depth:
            return (
                f"{dice.choice('xyz')} {dice.choice(['<', '<=', '==', '!=', '>=', '>'])} {dice.randint(0, 3)}"
            )
        parts = [condition(dice.randrange(depth)) for _ in range(3)]
        return dice.choice(["{} and {} or {}", "not ({} or {}) and {}", "({} or {}) and not ({})"]).format(
            *parts
        )

    for _ in range(100):
        text = condition(3)
        boxes = boxes_of(parse_condition(text), dict.fromkeys("xyz", "number"))
        for _ in range(30):
            values = {name: dice.randint(-1, 7) / 2 for name in "xyz"}
            assert holds(boxes, values) == eval(text, {}, values), text


def test_a_condition_that_spells_out_too_long_is_refused():
    names = [f"{side}{number}" for number in range(50) for side in "ab"]
    text = " and ".join(f"({' or '.join(f'{name} = 1' for name in names[part::2])})" for part in range(2))
    with pytest.raises(LimitError):
        boxes_of(parse_condition(text), dict.fromkeys(names, "number"))
