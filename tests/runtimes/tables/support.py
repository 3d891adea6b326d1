from caseloom.runtimes.models.tables import ONE_RULE, Table, TableChain
from tests.random_tables import PLAIN, random_cell, random_inputs, random_table


def chained(dice, hit):
    """A table that reads an output of another, and inputs for both."""
    first = random_table(dice, "first step", dice.choice((*ONE_RULE, "sum", "count")), PLAIN)
    last = random_table(dice, "last", hit, PLAIN)
    while any(first.inputs.get(name, found) != found for name, found in last.inputs.items()):
        last = random_table(dice, "last", hit, PLAIN)
    output, found = dice.choice(list(first.outputs.items()))
    changes = {
        "inputs": last.inputs | {"fed": found},
        "feeds": {"fed": (first.name, output)},
        "rules": tuple(
            rule.model_copy(update={"when": rule.when | {"fed": random_cell(dice, found, PLAIN)}})
            for rule in last.rules
        ),
    }
    rows = zip(random_inputs(dice, first, 60, PLAIN), random_inputs(dice, last, 60, PLAIN), strict=True)
    return TableChain(tables=(first, Table(**last.model_dump() | changes))), [a | b for a, b in rows]
