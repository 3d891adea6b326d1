"""Prints a chain of tables, each as a block."""

from collections.abc import Iterator

from ....runtimes.models.conditions import spelled_box, spelled_name
from ....runtimes.models.names import identifier, unused_id
from ....runtimes.models.tables import Rule, Table, TableChain
from ....runtimes.models.verification.tables import verify_table
from ....runtimes.wording import counted
from .spelling import any_of, comment, declaration, listed, outputs


def chain_text(chain: TableChain, name: str) -> str:
    names = {chain.table.name: name}
    for table in chain.tables[:-1]:
        names[table.name] = unused_id(identifier(table.name).lower(), list(map(str.lower, names.values())))
    return "\n\n".join("\n".join(_lines(each, names)) for each in chain.steps())


def _lines(chain: TableChain, names: dict[str, str]) -> Iterator[str]:
    """What `check` would refuse in a written table is put right where that changes no result."""
    table, findings = chain.table, verify_table(chain)
    dead = {each.place for each in findings if each.kind == "dead"}
    yield f"table {names[table.name]} {{"
    yield f"inputs: {listed((_input(table, name, names) for name in table.inputs), '{}')}"
    yield f"outputs: {listed((_output(table, name) for name in table.outputs), '{}')}"
    if table.hit != "unique":
        yield f"hit: {table.hit}"
    rules: dict[int, list[Rule]] = {}
    for row, rule in enumerate(table.rules):
        rules.setdefault(table.number_of(row), []).append(rule)
    for number, rows in rules.items():
        condition = any_of([spelled_box(each.when, table.inputs) if each.when else "true" for each in rows])
        line = f"rule {condition} -> {outputs(rows[0].then, table.outputs)}"
        samples = "" if rows[0].samples is None else f" {comment(counted(rows[0].samples, 'sample'))}"
        yield comment(f"Never fires: {line}") if f"rules.{number - 1}" in dead else line + samples
    if table.otherwise or any(each.kind == "gap" for each in findings):
        yield f"otherwise -> {outputs(table.otherwise or dict.fromkeys(table.outputs), table.outputs)}"
    yield "}"


def _input(table: Table, name: str, names: dict[str, str]) -> str:
    if name in table.feeds:
        source, output = table.feeds[name]
        return f"{spelled_name(name)}: {names[source]}.{spelled_name(output)}"
    boxes = (rule.when for rule in table.rules)
    return declaration(name, table.inputs[name], table.input_values.get(name, ()), boxes)


def _output(table: Table, name: str) -> str:
    """Values that an imported list lacks rank last."""
    values = table.output_values.get(name, ())
    given = (
        then[name] for then in (*(rule.then for rule in table.rules), table.otherwise) if then and values
    )
    ranked = dict.fromkeys((*values, *given))
    return declaration(name, table.outputs[name], tuple(each for each in ranked if each is not None))
