"""Collects a written process's variables: those that are declared, and those that it keeps by itself."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...wording import suggest
from ..bookkeeping import count_name
from ..cells import Cell, just
from ..choices import START
from ..expressions import Call, Column, Constant, Expression, rewrite, text_argument, walk
from ..findings import FaultyModelError, Finding
from ..names import unused
from ..processes import Variable
from .domains import Domain
from .options import Branch, Choose, Declared, Loop, Parallel, Step, Task, WrittenProcess


def branches_of(step: Step, place: str) -> list[tuple[Branch, str]]:
    match step:
        case Choose():
            return [(each, f"{place}.choose.{n}") for n, each in enumerate(step.choose)]
        case Parallel():
            return [(each, f"{place}.parallel.{n}") for n, each in enumerate(step.parallel)]
        case Loop():
            return [(each, f"{place}.again.{n}") for n, each in enumerate(step.again)]
        case Task():
            return []


def _tasks(steps: tuple[Step, ...], path: str) -> Iterator[tuple[Task, str]]:
    for number, step in enumerate(steps):
        if isinstance(step, Task):
            yield step, f"{path}.{number}"
        if isinstance(step, Loop):
            yield from _tasks(step.loop, f"{path}.{number}.loop")
        for branch, place in branches_of(step, f"{path}.{number}"):
            yield from _tasks(branch.steps, f"{place}.steps")


@dataclass
class ProcessVariables:
    variables: dict[str, Variable] = field(default_factory=dict[str, Variable])
    domains: dict[str, Domain] = field(default_factory=dict[str, Domain])
    prefixes: dict[int, tuple[int, str]] = field(default_factory=dict[int, tuple[int, str]])
    activities: list[str] = field(default_factory=list[str])
    _declared_at: dict[str, str] = field(default_factory=dict[str, str])

    def declare_all(self, written: WrittenProcess) -> Iterator[Finding]:
        for name, declared in written.inputs.items():
            yield from self._declare(name, declared, f"inputs.{name}", None)
        for task, place in _tasks(written.steps, "steps"):
            self.activities.append(task.task)
            for name, declared in task.sets.items():
                yield from self._declare(name, declared, f"{place}.sets.{name}", task.task)

    def _declare(self, name: str, declared: Declared, place: str, activity: str | None) -> Iterator[Finding]:
        domain = Domain.declared(declared)
        first, first_place = self.domains.setdefault(name, domain), self._declared_at.setdefault(name, place)
        if first.type != domain.type or set(first.values) != set(domain.values):
            message = f"`{name}` is {domain} here, but {first} elsewhere"
            yield Finding("conflict", message, place, others=((first_place, "declared here"),))
        offered = tuple(value for value in domain.values if isinstance(value, str))
        known = self.variables.get(name, Variable(type=domain.type, values=offered))
        set_by = tuple(dict.fromkeys((*known.set_by, activity)))
        update = {"at_start": True} if activity is None else {"set_by": set_by}
        self.variables[name] = known.model_copy(update=update)

    def with_own(self, condition: Expression, place: str) -> Expression:
        """The condition with each count as a variable. Those that it reads are declared on the way."""
        for node in walk(condition):
            if isinstance(node, Call) and node.call in ("count", "so_far"):
                for activity in (str(each.value) for each in node.args if isinstance(each, Constant)):
                    if activity not in self.activities:
                        message, hint = f"there is no task `{activity}`", suggest(activity, self.activities)
                        raise FaultyModelError(Finding("unknown_input", message, place, hint))
            if node == Column(column="predecessor") and "predecessor" not in self.variables:
                start = unused(START, self.activities)
                self.variables["predecessor"] = Variable(type="text", source="predecessor", initial=start)
                self.domains["predecessor"] = Domain("text", tuple(dict.fromkeys((start, *self.activities))))
        return rewrite(condition, self._counted)

    def _counted(self, node: Expression) -> Expression | None:
        if not isinstance(node, Call) or node.call != "count":
            return None
        activity = text_argument(node)
        name = count_name(activity)
        self.variables[name] = Variable(type="number", source="count", activity=activity, initial=0)
        self.domains[name] = Domain("number")
        return Column(column=name)

    def trace_test(self, test: Call) -> tuple[str, Cell] | None:
        """`so_far("A", "B")` is a test of the prefix."""
        if test.call != "so_far":
            return None
        name = unused("prefix", self._declared_at)
        self.variables[name] = Variable(type="number", source="prefix", initial=0)
        self.domains[name] = Domain("number")
        node, nodes = 0, {edge: node for node, edge in self.prefixes.items()}
        for activity in (str(each.value) for each in test.args if isinstance(each, Constant)):
            edge = node, activity
            node = nodes.setdefault(edge, len(nodes) + 1)
            self.prefixes[node] = edge
        return name, just(node, "number")
