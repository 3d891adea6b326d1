"""Lowers a written table, and runs its tests."""

from collections.abc import Iterator, Mapping, Sequence

from ...wording import counted, suggest
from ..conditions import spelled_value
from ..expressions import Expression
from ..findings import Faults, FaultyModelError, Finding
from ..tables import AGGREGATES, LISTING, Outputs, Rule, Table, TableChain
from .boxes import ConditionReader
from .domains import Domain
from .options import Feed, WrittenTable, WrittenTest


def lower_table(written: WrittenTable, tables: Mapping[str, TableChain]) -> TableChain:
    """`tables` holds those that it reads, by their block's name."""
    faults = Faults()
    inputs: dict[str, Domain] = {}
    feeds: dict[str, tuple[str, str]] = {}
    earlier: dict[str, Table] = {}
    for name, declared in written.inputs.items():
        with faults:
            if isinstance(declared, Feed):
                chain = tables[declared.table]
                output, inputs[name] = fed_output(declared, chain, f"inputs.{name}")
                feeds[name] = chain.table.name, output
                _gather(earlier, chain, written.name, f"inputs.{name}")
            else:
                inputs[name] = Domain.declared(declared)
    outputs = {name: Domain.declared(declared) for name, declared in written.outputs.items()}
    faults.found += _policy_faults(written, outputs)
    faults.found += _clashing_inputs(inputs, feeds, list(earlier.values()))
    faults.raise_any()

    reader = ConditionReader(inputs, f"`{written.name}` has no input `{{}}`")
    rules: list[Rule] = []
    for row, rule in enumerate(written.rules):
        boxes = []
        with faults:
            boxes = reader.boxes(rule.when, f"rules.{row}")
        with faults:
            then = _outputs(rule.then, outputs, f"rules.{row}.then")
            # What is built here is valid, and checking a large table again would double its time.
            rules += [Rule.model_construct(when=box, then=then, number=row + 1) for box in boxes]
    otherwise = None
    with faults:
        otherwise = _outputs(written.otherwise, outputs, "otherwise") if written.otherwise else None
    faults.raise_any()
    table = Table(
        name=written.name,
        inputs={name: each.type for name, each in inputs.items()},
        outputs={name: each.type for name, each in outputs.items()},
        rules=tuple(rules),
        hit=written.hit,
        otherwise=otherwise,
        input_values={name: each.values for name, each in inputs.items() if each.values},
        output_values={name: each.values for name, each in outputs.items() if each.values},
        feeds=feeds,
    )
    return TableChain(tables=(*earlier.values(), table))


def fed_output(feed: Feed, chain: TableChain, place: str) -> tuple[str, Domain]:
    """The output that another table or a choice reads, with the values that it can have."""
    table = chain.table
    if table.hit in LISTING:
        message = f"`{feed.table}` lists its hits, so it has no single result"
        raise FaultyModelError(Finding("type", message, place, "give it a hit policy such as `first`"))
    if feed.output is None and len(table.outputs) > 1:
        hint = f"write `{feed.table}.{next(iter(table.outputs))}`"
        raise FaultyModelError(Finding("value", f"`{feed.table}` has several outputs", place, hint))
    output = feed.output or next(iter(table.outputs))
    if output not in table.outputs:
        message = f"`{feed.table}` has no output `{output}`"
        raise FaultyModelError(Finding("unknown_input", message, place, suggest(output, table.outputs)))
    if table.hit in ("sum", "count"):
        return output, Domain("number")
    return output, Domain(table.outputs[output], table.output_values.get(output, ()))


def input_domains(tables: Sequence[Table]) -> Iterator[tuple[str, Domain, Table]]:
    """What the caller of these tables supplies."""
    for table in tables:
        for name, found in table.inputs.items():
            if name not in table.feeds:
                yield name, Domain(found, table.input_values.get(name, ())), table


def _gather(earlier: dict[str, Table], chain: TableChain, own_name: str, place: str) -> None:
    for table in chain.tables:
        if table.name == own_name or earlier.setdefault(table.name, table) != table:
            message = f"two of the tables that `{own_name}` is made of are named `{table.name}`"
            raise FaultyModelError(Finding("conflict", message, place, "rename one of them"))


def _clashing_inputs(
    inputs: Mapping[str, Domain], feeds: Mapping[str, object], earlier: list[Table]
) -> Iterator[Finding]:
    seen = {name: (domain, "here") for name, domain in inputs.items() if name not in feeds}
    for name, domain, table in input_domains(earlier):
        first, where = seen.setdefault(name, (domain, f"in `{table.name}`"))
        if first.type != domain.type:
            message = f"`{name}` is {first} {where}, but {domain} in `{table.name}`"
            yield Finding("type", message, f"inputs.{name}")
        elif name in feeds:
            message = f"`{name}` is read from another table here, but is an input of `{table.name}`"
            yield Finding("conflict", message, f"inputs.{name}", "give one of them another name")


def _policy_faults(written: WrittenTable, outputs: Mapping[str, Domain]) -> Iterator[Finding]:
    hit, types = written.hit, [each.type for each in outputs.values()]
    if hit in AGGREGATES and types != ["number"]:
        yield Finding("type", f"`hit: {hit}` needs just one output, and a number", "hit")
    if hit in ("priority", "output_order") and not any(each.values for each in outputs.values()):
        hint = 'declare an output as a list, such as ["high", "low"]'
        yield Finding("value", f"`hit: {hit}` needs the order of an output's values", "hit", hint)
    if hit == "count" and written.otherwise:
        yield Finding("conflict", "under `hit: count`, no hit counts as 0", "otherwise", "remove `otherwise`")


def _outputs(values: tuple[Expression, ...], outputs: Mapping[str, Domain], place: str) -> Outputs:
    if len(values) != len(outputs):
        message = f"the table has {counted(len(outputs), 'output')}, but this gives {len(values)}"
        raise FaultyModelError(Finding("value", message, place, f"write [{', '.join(outputs)}]"))
    return {
        name: domain.value(value, name, place)
        for (name, domain), value in zip(outputs.items(), values, strict=True)
    }


def failed_tests(written: WrittenTable, chain: TableChain) -> list[Finding]:
    faults = Faults()
    for number, test in enumerate(written.tests):
        with faults:
            _run(test, chain, f"tests.{number}")
    return faults.found


def _run(test: WrittenTest, chain: TableChain, place: str) -> None:
    """A test gives the chain's inputs. It may give a fed input instead of what that comes from."""
    table = chain.table
    domains = {name: domain for name, domain, _ in input_domains(chain.tables)}
    domains |= {name: Domain(table.inputs[name], table.input_values.get(name, ())) for name in table.feeds}
    for name in test.given:
        if name not in domains:
            message = f"`{table.name}` has no input `{name}`"
            raise FaultyModelError(
                Finding("unknown_input", message, f"{place}.{name}", suggest(name, domains))
            )
    given = {
        name: domains[name].value(value, name, f"{place}.{name}", is_bound=True)
        for name, value in test.given.items()
    }
    inputs = chain.inputs_of_last(given) | given
    result = table.evaluate(inputs)
    found = result if isinstance(result, list) else [result]
    outputs = {name: Domain(each) for name, each in table.outputs.items()}
    if found == [_outputs(hit, outputs, f"{place}.then") for hit in test.hits]:
        return
    rows = [row for row in table.ranked if table.rules[row].accepts(inputs)]
    hits = [
        "[" * (len(hit) > 1)
        + ", ".join(spelled_value(value, table.outputs[name]) for name, value in hit.items())
        + "]" * (len(hit) > 1)
        for hit in found
    ]
    shown = f"[{', '.join(hits)}]" if isinstance(result, list) else hits[0]
    others = tuple((f"rules.{table.number_of(row) - 1}", "this rule matches") for row in rows[:3])
    hint = None if rows else "no rule matches"
    raise FaultyModelError(Finding("test", f"the table gives {shown} here", f"{place}.then", hint, others))
