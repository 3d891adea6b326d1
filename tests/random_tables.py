"""Seeded random tables, and inputs that try them."""

import math
from typing import get_args

from caseloom.runtimes.models.cells import Interval, Ranges, Values, is_empty
from caseloom.runtimes.models.regions import as_unique, with_rows
from caseloom.runtimes.models.tables import HitPolicy, Rule, Table

POLICIES = get_args(HitPolicy)
NAMES = [
    *("in", "class", "org:resource", "org resource", "org_resource", "loan amount", "loan-amount", "amount"),
    *(
        "金额",
        "Сумма",
        "date",
        "count",
        "duration",
        "empty",
        "1st",
        "None",
        "execution",
        "a.b",
        "fn_now",
        "x?",
    ),
]
VALUES = {
    "number": [
        -1e300,
        -2.5,
        -1,
        -1e-7,
        0,
        1e-300,
        1e-5,
        0.1,
        0.3,
        1,
        2,
        2.5,
        50,
        1234567.891,
        2**40,
        1e22,
        1e300,
    ],
    "boolean": [True, False],
    "text": [
        *(
            'say "hi"',
            "it's",
            "back\\slash",
            "end\\",
            "a\\n",
            "${1+1}",
            "#{x}",
            "?",
            "a?b'",
            "line\nbreak",
            "tab\tx",
        ),
        *(
            "金额",
            "Сумма",
            "😀",
            "a,b",
            "-",
            "null",
            "true",
            "1",
            "fn_date(x)",
            "<&>",
            " lead",
            "}",
            "// c",
            "/* c */",
        ),
    ],
    "date": [0, 86400, 1706659200, 1706659201, 1706693400, 4102444800],
}
PLAIN = {
    "number": [0, 1, 2, 3],
    "boolean": [True, False],
    "text": ["a", "b", "c"],
    "date": [0, 86400, 172800],
}


def random_cell(dice, value_type, pool):
    missing = dice.random() < 0.3
    picked = dice.sample(pool[value_type], dice.randint(1, min(4, len(pool[value_type]))))
    if value_type in ("text", "boolean"):
        cell = Values(tuple(picked), missing=missing, is_boolean=value_type == "boolean")
    elif len(picked) == 1 and dice.random() < 0.5:
        cell = Ranges((Interval(picked[0], picked[0], True, True),), missing)
    else:
        cuts = [*((value, dice.randint(0, 1)) for value in sorted(picked)), (math.inf, 0)]
        cell = Ranges(tuple(map(Interval.between, cuts[::2], cuts[1::2])), missing)
    cell = dice.choices([cell, ~cell, cell & ~cell, cell | ~cell], [8, 6, 1, 1])[0]
    if is_empty(cell) or is_empty(~cell):
        return type(cell)(**vars(cell) | {"missing": not cell.missing})
    return cell


def random_table(dice, name, hit, pool=VALUES, *, may_overlap=False):
    """Unless `may_overlap`, a table keeps to its hit policy."""
    inputs = {each: dice.choice(list(pool)) for each in dice.sample(NAMES, dice.randint(1, 4))}
    if hit in ("sum", "min", "max", "count"):
        outputs, offered = {"score": "number"}, {"score": [-3, 0.5, 1, 2, 10]}
    else:
        outputs = {
            each: dice.choice(["text", "number", "boolean"])
            for each in ("result", "or else")[: dice.randint(1, 2)]
        }
        offered = {
            each: dice.sample(pool[found], 2 if found == "boolean" else 3) for each, found in outputs.items()
        }

    def then():
        return {each: dice.choice(values) for each, values in offered.items()}

    def when():
        tested = dice.sample(list(inputs), dice.randint(1, min(2, len(inputs))))
        return {each: random_cell(dice, inputs[each], pool) for each in tested}

    is_single = hit in ("unique", "any") and not may_overlap
    table = Table(
        name=name,
        inputs=inputs,
        outputs=outputs,
        rules=tuple(Rule(when=when(), then=then()) for _ in range(dice.randint(2, 5))),
        hit="first" if is_single else hit,
        otherwise=then() if dice.random() < 0.5 and hit != "count" else None,
        output_values={each: tuple(values) for each, values in offered.items()}
        if hit in ("priority", "output_order")
        else {},
    )
    if is_single:
        rows = [rule for rule in as_unique(table).rules if None not in rule.then.values()]
        return with_rows(table, [rule.model_copy(update={"number": None}) for rule in rows], hit)
    return table


def random_inputs(dice, table, count, pool=VALUES):
    """Values on the thresholds and between them, unseen text, nulls and absent inputs."""
    unseen = {"number": [0.2, 7, -1e-9, 1e299], "text": ["unseen", ""], "boolean": [], "date": [1706659199]}
    named = {
        name: [value for rule in table.rules for value in getattr(rule.when.get(name), "values", ())]
        for name in table.inputs
    }
    return [
        {
            name: None
            if dice.random() < 0.1
            else dice.choice([*pool[found], *unseen[found], *named[name] * 3])
            for name, found in table.inputs.items()
            if dice.random() > 0.05
        }
        for _ in range(count)
    ]
