"""`cases.json`: scripts for testing a deployment, made by Caseloom's own evaluator."""

import random
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ....runtimes.decisions import Decisions
from ....runtimes.decisions.samples import UNDECIDED, take_samples
from ....runtimes.models.base import Scalar
from ....runtimes.models.bookkeeping import Bookkeeping
from ....runtimes.models.cells import ValueType
from ....runtimes.models.choices import Choice
from ....runtimes.models.examples import telling_values
from ....runtimes.models.nets import Transition
from ....runtimes.models.running import RunningCase
from ....runtimes.models.tables import TableChain
from ....runtimes.nets import replay_log
from ....runtimes.storage import FORMAT
from ....runtimes.writing import write_json
from ..dialects import time_text
from ..subjects import Subject
from .deployment import Deployment, ask_id, decision_id, deployment_of

_MADE_UP_SCRIPTS, _MADE_UP_STEPS = 200, 60
Json = dict[str, Any]


def write_cases(result: Subject, name: str, folder: Path) -> None:
    """Scripts follow recorded cases if there are any, or else try values on each side of every rule."""
    deployment = deployment_of(name, result.model)
    if isinstance(result.model, TableChain):
        cases = list(_evaluations(deployment, result.model))
    else:
        books = Bookkeeping(result.model)
        scripts = (
            _recorded(deployment, books, result)
            if isinstance(result, Decisions)
            else _made_up(deployment, books)
        )
        cases = _distinct_routes_first([script.finished() for script in scripts])
    numbered = [{"case": number} | each for number, each in enumerate(cases, 1)]
    write_json(folder / "cases.json", {"format": FORMAT, "process": name, "cases": numbered}, indent=None)


def _distinct_routes_first(cases: list[Json]) -> list[Json]:
    firsts = {tuple(step["complete"] for step in each["steps"]): id(each) for each in reversed(cases)}
    leading = set(firsts.values())
    return sorted(cases, key=lambda each: id(each) not in leading)


def _for_engines(values: Mapping[str, Any], names: Mapping[str, str], types: Mapping[str, ValueType]) -> Json:
    def plain(value: Any, value_type: ValueType) -> Any:
        if isinstance(value, list):
            return [plain(each, value_type) for each in list[Any](value)]  # pyright: ignore[reportUnknownArgumentType]
        return time_text(value) if value_type == "date" and value is not None else value

    return {names[name]: plain(value, types[name]) for name, value in values.items()}


class _Script:
    def __init__(self, deployment: Deployment, books: Bookkeeping, values: Mapping[str, Scalar]) -> None:
        self.deployment, self.case = deployment, RunningCase(books)
        self._types: dict[str, ValueType] = {name: each.type for name, each in books.variables.items()}
        self.case.start(values)
        self._noted = 0
        self.steps: list[Json] = []
        self._start = self._step(self._named(values))

    def complete(self, task: Transition, values: Mapping[str, Scalar]) -> None:
        self.case.complete(task, values)
        self.steps.append({"complete": task.id, "name": task.label} | self._step(self._named(values)))

    def choose(self, choice: Choice, branch: str) -> None:
        self.case.choose(choice, branch)
        key = ask_id(choice)
        answer = {self.deployment.questions[key].answer: branch}
        self.steps.append(
            {"complete": key, "name": self.deployment.diagram.nodes[key].name} | self._step(answer)
        )

    def finished(self) -> Json:
        return {"start": self._start, "steps": self.steps, "ends": self.case.is_over}

    def _named(self, values: Mapping[str, Scalar]) -> Json:
        return _for_engines(values, self.deployment.names, self._types)

    def _step(self, variables: Json) -> Json:
        fresh, self._noted = self.case.evaluations[self._noted :], len(self.case.evaluations)
        decisions = [
            {"decision": decision_id(self.deployment.name, each.choice), "inputs": self._named(each.inputs)}
            | {output: each.rule.then[output] for output in ("next", "automated")}
            for each in fresh
        ]
        waiting = [*(task.id for task in self.case.tasks), *map(ask_id, self.case.questions)]
        return {"variables": variables, "decisions": decisions, "open": sorted(waiting)}


def _recorded(deployment: Deployment, books: Bookkeeping, result: Decisions) -> Iterator[_Script]:
    model, log = result.model, result.scored
    samples = take_samples(log, model, replay_log(model.net, log.variants))
    taken: list[dict[str, deque[str]]] = [{} for _ in range(log.cases.height)]
    branches = [list(choice.branches) for choice in model.choices]
    made: list[list[int]] = np.column_stack((samples.case, samples.choice, samples.branch)).tolist()
    for case, choice, branch in made:
        if branch != UNDECIDED:
            taken[case].setdefault(model.choices[choice].id, deque()).append(branches[choice][branch])
    # Each case has a state before its first event, and one after each.
    firsts = log.offsets + np.arange(len(log.offsets))
    owners = np.repeat(np.arange(log.cases.height), np.diff(firsts))
    supplied = [name for name, each in model.variables.items() if each.is_supplied]
    columns = result.stored.enrichment(log).at(owners, np.arange(len(owners)) - firsts[owners], supplied)
    values = {name: column.to_list() for name, column in columns.items()}
    variants: list[int] = log.variants.of_case.tolist()
    for case, variant in enumerate(variants):
        states = [
            {name: values[name][row] for name in supplied} for row in range(firsts[case], firsts[case + 1])
        ]
        yield _follow(
            deployment, books, log.variants.spelled(log.variants.traces[variant]), states, taken[case]
        )


def _follow(
    deployment: Deployment,
    books: Bookkeeping,
    trace: list[str],
    states: list[dict[str, Scalar]],
    taken: dict[str, deque[str]],
) -> _Script:
    """People choose as they did. The script stops where the route leaves the recorded case."""
    variables = books.variables
    script = _Script(
        deployment, books, {k: v for k, v in states[0].items() if v is not None and variables[k].at_start}
    )
    case, seen = script.case, 0
    for activity, state in zip([*trace, None], [*states[1:], {}], strict=True):
        while True:
            for each in case.evaluations[seen:]:
                if each.rule.then["automated"] and taken.get(each.choice.id):
                    taken[each.choice.id].popleft()
            seen = len(case.evaluations)
            if not (choice := next((each for each in case.questions if taken.get(each.id)), None)):
                break
            script.choose(choice, taken[choice.id].popleft())
        if not (task := next((each for each in case.tasks if each.label == activity), None)):
            break
        given = {
            name: value
            for name, value in state.items()
            if activity in variables[name].set_by
            and (
                value != case.values[name]
                or (value is not None and activity not in variables[name].not_always_by)
            )
        }
        script.complete(task, given)
    return script


def _made_up(deployment: Deployment, books: Bookkeeping) -> Iterator[_Script]:
    boxes = [rule.when for decision in books.model.decisions.values() for rule in decision.table.rules]
    options = {name: telling_values(boxes, name, each.type) for name, each in books.variables.items()}
    dice = random.Random(0)

    def drawn(activity: str | None) -> dict[str, Scalar]:
        return {
            name: dice.choice(each.values or options[name])
            for name, each in books.variables.items()
            if each.is_supplied and options[name] and (activity in each.set_by if activity else each.at_start)
        }

    for _ in range(_MADE_UP_SCRIPTS):
        script = _Script(deployment, books, drawn(None))
        while not script.case.is_over and len(script.steps) < _MADE_UP_STEPS:
            step = dice.choice([*script.case.tasks, *script.case.questions])
            if isinstance(step, Choice):
                script.choose(step, dice.choice(script.case.allowed(step)))
            else:
                script.complete(step, drawn(step.label))
        yield script


def _evaluations(deployment: Deployment, chain: TableChain) -> Iterator[Json]:
    (call,) = deployment.calls.values()
    table, dice = call.table, random.Random(0)
    options = {
        name: telling_values((r.when for r in table.rules), name, found)
        for name, found in table.inputs.items()
    }
    rows = [
        {name: dice.choice([*each, None]) for name, each in options.items()} for _ in range(_MADE_UP_SCRIPTS)
    ]
    for values in {repr(row): row for row in rows}.values():
        result = chain.evaluate(values)
        outputs = (
            {name: [hit[name] for hit in result] for name in table.outputs}
            if isinstance(result, list)
            else result
        )
        yield {
            "variables": _for_engines(values, deployment.names, table.inputs),
            "outputs": _for_engines(outputs, call.results, table.outputs),
        }
