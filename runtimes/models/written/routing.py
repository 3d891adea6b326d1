"""Lowers the rules of one written choice to a table in which every input matches exactly one row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..cells import Box
from ..choices import Choice
from ..conditions import spelled_inputs, spelled_value
from ..expressions import Expression
from ..findings import Faults, Finding
from ..regions import as_unique, flattened, joined, outside
from ..tables import ROUTING_OUTPUTS, Rule, Table, TableChain, stated_routing
from ..verification.space import Space
from .boxes import ConditionReader
from .flow import WrittenChoice
from .options import Choose, Feed, Loop
from .tables import fed_output, input_domains
from .variables import ProcessVariables, branches_of


@dataclass
class Routing:
    known: ProcessVariables
    reader: ConditionReader
    tables: Mapping[str, TableChain]
    # What is wrong with rules that do have a meaning: gaps, overlaps and outputs with no branch.
    findings: list[Finding] = field(default_factory=list[Finding])

    def table(self, written: WrittenChoice, choice: Choice) -> Table | None:
        """None if a person always decides."""
        step = written.step
        names = {transition: name for name, transition in choice.branches.items()}
        branches = [names[each] for each in written.transitions]
        if isinstance(step, Choose) and step.by:
            rules = self._by_table(step, step.by, branches, written.place)
        else:
            rules = self._by_conditions(step, branches, written.place, choice.name)
        return self._table(choice.name, rules) if any(rule.then["automated"] for rule in rules) else None

    def _table(self, name: str, rules: list[Rule]) -> Table:
        read = {key: self.known.domains[key] for rule in rules for key in rule.when}
        return Table(
            name=name,
            inputs={key: each.type for key, each in read.items()},
            outputs=ROUTING_OUTPUTS,
            rules=tuple(rules),
            input_values={key: each.values for key, each in read.items() if each.values},
        )

    def _by_conditions(self, step: Choose | Loop, branches: list[str], place: str, name: str) -> list[Rule]:
        written = branches_of(step, place)
        conditions: list[tuple[Expression | None, str]] = [(each.when, path) for each, path in written]
        if isinstance(step, Loop):
            conditions.append((step.done, f"{place}.done"))
        rules: list[Rule] = []
        faults = Faults()
        for number, ((condition, path), branch) in enumerate(zip(conditions, branches, strict=True), 1):
            with faults:
                boxes = self.reader.boxes(self.known.with_own(condition, path), path) if condition else []
                rules += [Rule(when=box, then=stated_routing(branch), number=number) for box in boxes]
        faults.raise_any()
        is_free = step.asks or not rules
        if isinstance(step, Loop):
            rest = None if is_free or step.done else branches[-1]
        else:
            rest = next((b for b, each in zip(branches, step.choose, strict=True) if each.otherwise), None)
        stated = self._table(name, rules)
        self.findings += _overlaps(stated, [path for _, path in conditions])
        if not is_free and rest is None:
            self.findings += self._gap(stated, place)
        number = len(conditions) + 1 if rest is None else branches.index(rest) + 1
        left = joined(outside({}, [rule.when for rule in rules]))
        return [*rules, *(Rule(when=box, then=stated_routing(rest), number=number) for box in left)]

    def _gap(self, table: Table, place: str) -> Iterator[Finding]:
        if (gap := Space(table, self.known.variables).gap()) is not None:
            message = f"no branch is taken for {spelled_inputs(gap, table.inputs)}"
            yield Finding("gap", message, place, "add a branch, or `otherwise ask` to let a person decide")

    def _by_table(self, step: Choose, feed: Feed, branches: list[str], place: str) -> list[Rule]:
        chain, faults = self.tables[feed.table], Faults()
        output, domain = fed_output(feed, chain, f"{place}.by")
        faults.found += self._unfit_inputs(chain, f"{place}.by")
        taken: dict[object, tuple[str, str]] = {}
        for (branch, path), name in zip(branches_of(step, place), branches, strict=True):
            for constant in branch.values:
                with faults:
                    value = domain.value(constant, output, path)
                    if (first := taken.setdefault(value, (name, path))[1]) != path:
                        message = f"two branches are taken on {spelled_value(value, domain.type)}"
                        faults.found.append(
                            Finding("overlap", message, path, others=((first, "first here"),))
                        )
        faults.raise_any()
        rest = next((b for b, each in zip(branches, step.choose, strict=True) if each.otherwise), None)
        flat = flattened(chain)
        self.reader.optional |= set(_tested_for_null(chain))
        unique = as_unique(flat)
        space, reported = Space(unique), set[object](taken)
        last = max(flat.numbers, default=0) + 1
        rules: list[Rule] = []
        for row, rule in enumerate(unique.rules):
            value = rule.then[output]
            if not rest and not step.asks and value is not None and value not in reported:
                self.findings += _unhandled(space, row, feed.table, spelled_value(value, domain.type), place)
                reported.add(value)
            branch = taken[value][0] if value in taken else rest
            rules.append(Rule(when=rule.when, then=stated_routing(branch), number=rule.number or last))
        return rules

    def _unfit_inputs(self, chain: TableChain, place: str) -> Iterator[Finding]:
        for name, wanted, table in input_domains(chain.tables):
            own = self.known.domains.get(name)
            if own is None:
                message = f"`{table.name}` reads `{name}`, which no task sets"
                yield Finding("unset", message, place, "add it to a task's `sets`, or to `inputs`")
            elif own.type != wanted.type or (wanted.values and set(own.values) - set(wanted.values)):
                yield Finding("type", f"`{name}` is {own} here, but {wanted} in `{table.name}`", place)


def _tested_for_null(chain: TableChain) -> Iterator[str]:
    boxes: list[Box] = [rule.when for table in chain.tables for rule in table.rules]
    return (name for box in boxes for name, cell in box.items() if cell.missing)


def _overlaps(table: Table, places: list[str]) -> Iterator[Finding]:
    for first, second, values in Space(table).overlaps():
        message = f"two branches are taken for {spelled_inputs(values, table.inputs)}"
        others = ((places[table.number_of(first) - 1], "and this one"),)
        yield Finding("overlap", message, places[table.number_of(second) - 1], others=others)


def _unhandled(space: Space, row: int, table: str, value: str, place: str) -> Iterator[Finding]:
    if (values := space.example(row)) is not None:
        inputs = spelled_inputs(values, space.table.inputs)
        message = f"`{table}` gives {value} for {inputs}, but no branch takes it"
        yield Finding("unhandled", message, f"{place}.by", f"add `when {value} {{ }}`")
