"""Lowers a written process to a net with tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ...errors import LimitError
from ..findings import Faults, Finding
from ..processes import Decision, ProcessModel
from ..tables import TableChain
from ..verification.routes import RouteFinding, verify_routes
from .boxes import ConditionReader
from .flow import WrittenChoice, draw_steps
from .options import Loop, WrittenProcess
from .routing import Routing
from .variables import ProcessVariables, branches_of


@dataclass(frozen=True)
class LoweredProcess:
    model: ProcessModel
    _choices: list[WrittenChoice]
    _routing: Routing

    def findings(self) -> list[Finding]:
        """Routes are followed only once each choice is sound in itself."""
        if self._routing.findings:
            return self._routing.findings
        found = verify_routes(self.model, optional=self._routing.reader.optional)
        return [placed for each in found for placed in self._placed(each)]

    def _placed(self, found: RouteFinding) -> Iterator[Finding]:
        written = next((each for each in self._choices if found.transition in each.transitions), None)
        if written is None:
            yield found.finding
            return
        place, step = written.place, written.step
        if found.finding.kind == "dead":
            branches = branches_of(step, place)
            number = written.transitions.index(found.transition or "")
            if number < len(branches):
                # `otherwise` is there for missing values, if for nothing else.
                if branches[number][0].otherwise:
                    return
                place = branches[number][1]
        elif found.finding.kind == "unset":
            places = [path for _, path in branches_of(step, place)]
            place = (
                f"{place}.by" if not isinstance(step, Loop) and step.by else f"{places[0]}.{found.variable}"
            )
        yield replace(found.finding, place=place)


def lower_process(written: WrittenProcess, tables: Mapping[str, TableChain]) -> LoweredProcess:
    """`tables` holds those that it chooses by, by their block's name."""
    known, faults = ProcessVariables(), Faults()
    faults.found += known.declare_all(written)
    net, choices = draw_steps(written.steps)
    choice_at = ProcessModel(net=net).choice_at
    reader = ConditionReader(known.domains, "no task sets `{}`", known.trace_test)
    routing = Routing(known, reader, tables)
    decisions: dict[str, Decision] = {}
    for each in choices:
        choice = choice_at[net.by_id[each.transitions[0]].inputs[0]]
        with faults:
            try:
                if table := routing.table(each, choice):
                    decisions[choice.id] = Decision(tables=(table,))
            except LimitError as failure:
                faults.found.append(Finding("limit", failure.message, each.place, failure.hint))
    faults.raise_any()
    model = ProcessModel(net=net, decisions=decisions, variables=known.variables, prefixes=known.prefixes)
    return LoweredProcess(model, choices, routing)
