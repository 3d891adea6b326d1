"""Prints a process as steps. Automated rules become conditions, and advice becomes comments."""

from collections.abc import Iterator

from ....runtimes.errors import ExportError
from ....runtimes.models.cells import Box, Cell, only_missing
from ....runtimes.models.choices import Choice
from ....runtimes.models.conditions import named_prefixes, spelled_box, spelled_name, spelled_value
from ....runtimes.models.expressions import columns_of
from ....runtimes.models.processes import ProcessModel
from ....runtimes.models.regions import joined
from ....runtimes.models.tables import Rule
from ....runtimes.models.verification.routes import verify_routes
from ....runtimes.wording import counted
from ..drawing.lowering import require_expressible
from .spelling import any_of, comment, declaration, listed
from .structure import Arm, Either, Part, Repeat, Together, structure_of


def process_text(model: ProcessModel, name: str) -> str:
    require_expressible(model, "a spec")
    printer = _Printer(model)
    return "\n".join([f"process {name} {{", *printer.heading(), *printer.steps(structure_of(model.net)), "}"])


class _Printer:
    def __init__(self, model: ProcessModel) -> None:
        self.model = model
        self.choices = {key: choice for choice in model.choices for key in choice.branches.values()}
        tables = [each.table for each in model.decisions.values()]
        boxes = [rule.when for table in tables for rule in table.rules]
        values = {name: each for table in tables for name, each in table.input_values.items()}
        self.declared = {
            name: declaration(name, each.type, values.get(name, each.values), boxes)
            for name, each in model.variables.items()
            if each.is_supplied or each.source == "derived"
        }
        self._advised: set[str] = set()

    def heading(self) -> Iterator[str]:
        variables = self.model.variables
        for name in self.declared:
            if not variables[name].is_supplied:
                yield comment(f"{spelled_name(name)} was derived in the log. Here the tasks supply it.")
        early = {each.variable for each in verify_routes(self.model, optional=())}
        starting = [
            text
            for name, text in self.declared.items()
            if variables[name].at_start
            or name in early
            or variables[name].source == "derived"
            or not self._setters(name)
        ]
        if starting:
            yield f"inputs: {listed(starting, '{}')}"

    def _setters(self, name: str) -> set[str]:
        variable = self.model.variables[name]
        sources = [name, *(columns_of(variable.expression) if variable.expression else ())]
        return {
            task
            for each in sources
            if each in self.model.variables
            for task in self.model.variables[each].set_by
        }

    def steps(self, parts: list[Part]) -> Iterator[str]:
        for part in parts:
            match part:
                case str():
                    sets = [text for name, text in self.declared.items() if part in self._setters(name)]
                    yield f"task {spelled_value(part)}" + (
                        f" {{ sets: {listed(sets, '{}')} }}" if sets else ""
                    )
                case Together():
                    yield "\n".join(
                        ["parallel {", *(self._line("branch", arm.steps) for arm in part.arms), "}"]
                    )
                case Either():
                    yield "\n".join(["choose {", *self._branches(part.arms), "}"])
                case Repeat():
                    yield self._line("loop", part.body)
                    yield from self._again(part)

    def _line(self, head: str, parts: list[Part]) -> str:
        steps = "\n".join(self.steps(parts))
        return f"{head} {{ {steps} }}"

    def _branches(self, arms: list[Arm]) -> Iterator[str]:
        choice = self.choices[arms[0].starts[0]]
        conditions = [self._condition(choice, arm.starts) for arm in arms]
        asks = self._asks(choice)
        last = None if asks else max(range(len(arms)), key=lambda number: len(conditions[number] or ""))
        yield from self._advice(choice)
        for number, (arm, condition) in enumerate(zip(arms, conditions, strict=True)):
            if number != last:
                yield self._line(
                    "branch" if asks and not condition else f"when {condition or 'false'}", arm.steps
                )
        if last is not None:
            yield self._line("otherwise", arms[last].steps)
        elif any(conditions):
            yield "otherwise ask"

    def _again(self, loop: Repeat) -> Iterator[str]:
        choice = self.choices[loop.again[0].starts[0]]
        conditions = [self._condition(choice, arm.starts) for arm in loop.again]
        asks = self._asks(choice)
        yield from self._advice(choice)
        for arm, condition in zip(loop.again, conditions, strict=True):
            yield self._line(
                "again" if asks and not condition else f"again when {condition or 'false'}", arm.steps
            )
        if asks and (done := self._condition(choice, loop.exits)):
            yield f"done when {done}"
            yield "otherwise ask"
        elif asks and any(conditions):
            yield "otherwise ask"

    def _rules(self, choice: Choice) -> tuple[Rule, ...]:
        decision = self.model.decisions.get(choice.id)
        return decision.table.rules if decision else ()

    def _asks(self, choice: Choice) -> bool:
        rules = self._rules(choice)
        if any(rule.barred for rule in rules):
            message = (
                f"a spec cannot hold the choice `{choice.name}`: its guards leave a person only some branches"
            )
            raise ExportError(message, "`prom` takes this one")
        return not rules or not all(rule.then["automated"] for rule in rules)

    def _advice(self, choice: Choice) -> Iterator[str]:
        for rule in self._rules(choice) if choice.id not in self._advised else ():
            if rule.samples and not rule.then["automated"]:
                share = f"{rule.then['accuracy']:.0%} of {counted(rule.samples, 'decision')}"
                where = f"When {self._spelled(rule.when)}, " if rule.when else ""
                yield comment(f"{where}{share} went to {rule.then['next']}.")
        self._advised.add(choice.id)

    def _condition(self, choice: Choice, starts: tuple[str, ...]) -> str | None:
        rules = (rule for rule in self._rules(choice) if rule.then["automated"])
        boxes = joined([rule.when for rule in rules if choice.branches[str(rule.then["next"])] in starts])
        return any_of(list(map(self._spelled, boxes))) if boxes else None

    def _spelled(self, box: Box) -> str:
        tests = [self._test(name, cell) for name, cell in box.items()]
        return " and ".join(f"({each})" if " or " in each and tests[1:] else each for each in tests) or "true"

    def _test(self, name: str, cell: Cell) -> str:
        variable = self.model.variables[name]
        if variable.source == "prefix":
            named, negated = named_prefixes(cell, self.model)
            traces = " or ".join(f"so_far({', '.join(map(spelled_value, each))})" for each in named.values())
            return f"not ({traces or 'false'})" if negated else traces or "false"
        if variable.initial is not None:
            cell &= ~only_missing(variable.type)
        subject = "predecessor" if variable.source == "predecessor" else name
        text = spelled_box({subject: cell}, {subject: variable.type})
        return text.replace(spelled_name(name), name) if variable.source == "count" else text
