"""Simulates a process by the net's firing rule, and gives the cases as an ordinary log."""

import heapq
import random
from dataclasses import dataclass, fields
from datetime import timedelta
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from ..errors import ExportError, LimitError, ModelError
from ..logs import Log, read_log
from ..logs.columns import CORE
from ..logs.reports import write_report
from ..logs.values.cells import column_of
from ..models.base import Scalar
from ..models.bookkeeping import Bookkeeping
from ..models.cells import ValueType
from ..models.findings import refuse
from ..models.log_options import AllFinished, LogOptions
from ..models.nets import Marking, Transition
from ..models.processes import ProcessModel, permitted
from ..models.simulation_options import SimulationOptions, drawn_variables, misfits
from ..models.soundness import find_flaw
from ..progress import report
from ..results import Result
from ..wording import counted, listing
from .discovery import process_of
from .draws import FIRST_SECOND, drawers_of
from .simulated_case import SimulatedCase

MAX_EVENTS = 10_000_000
_MAX_EMPTY_IN_A_ROW = 1000
# The last second of the year 9999.
_LAST_SECOND = 253_402_300_799
_NOISE_COLUMNS = {
    "case": pl.String,
    "position": pl.Int64,
    "choice": pl.String,
    "expected": pl.String,
    "actual": pl.String,
}


@dataclass(frozen=True, kw_only=True, eq=False)
class SimulatedLog(Log):
    # The choices that the noise changed. `position` counts the events before each.
    noise: pl.DataFrame

    def save(self, folder: Path) -> None:
        super().save(folder)
        write_report(self.noise, folder / "noise.csv")


def simulate_log(process: Result, options: SimulationOptions | None = None) -> SimulatedLog:
    """`process` is the result of a `process` or `decisions` block."""
    options, model = options or SimulationOptions(), process_of(process)
    refuse(misfits(options, model, is_written=False))
    simulation = _Simulation(model, options)
    simulation.run()
    columns = {name: column_of(values, simulation.types[name]) for name, values in simulation.columns.items()}
    reading = LogOptions(
        case="case",
        activity=("activity",),
        time="time",
        start="start",
        resource=None,
        lifecycle=None,
        types=dict(simulation.types),
        finished=AllFinished(),
        holdout=options.holdout,
    )
    log = read_log(pl.DataFrame(columns), reading)
    parts = {each.name: getattr(log, each.name) for each in fields(Log)}
    parts["notes"] = tuple(_notes(model, options, simulation.empty))
    return SimulatedLog(**parts, noise=pl.DataFrame(simulation.slips, _NOISE_COLUMNS, orient="row"))


def _notes(model: ProcessModel, options: SimulationOptions, empty: int) -> list[str]:
    notes: list[str] = []
    if undrawn := [name for name in drawn_variables(model.variables) if name not in options.draw]:
        notes.append(f"`draw` does not name {listing(undrawn, most=8)}, so the values only try the rules out")
    if empty:
        notes.append(f"a log cannot hold a case with no activity: drew {counted(empty, 'such case')} again")
    is_bound = any(
        len(permitted(choice, rule)) < len(choice.branches)
        for choice in model.choices
        if choice.id in model.decisions
        for rule in model.decisions[choice.id].table.rules
    )
    if options.noise and not is_bound:
        notes.append("`noise` changes nothing: no written or automated rule binds a choice")
    return notes


def _books_of(model: ProcessModel) -> Bookkeeping:
    if (flaw := find_flaw(model.net)) and flaw.kind != "dead":
        raise ModelError(f"this process cannot be simulated, because {flaw}", "simulate a sound process")
    if taken := [name for name in CORE if name in model.variables]:
        message = f"a log has a column {listing(taken)} of its own, so it cannot hold the variable"
        raise ModelError(message, "rename the variable")
    try:
        return Bookkeeping(model)
    except ExportError as failure:
        raise ModelError(failure.message, failure.hint) from None


class _Simulation:
    def __init__(self, model: ProcessModel, options: SimulationOptions) -> None:
        self.options, self.books, self.dice = options, _books_of(model), random.Random(options.seed)
        self.drawers = drawers_of(model, options.draw, self.dice)
        recorded = {
            name: each for name, each in model.variables.items() if each.source in ("attribute", "derived")
        }
        self.types: dict[str, ValueType] = {"case": "text", "activity": "text"}
        self.types |= {"time": "date", "start": "date"}
        self.types |= {name: each.type for name, each in recorded.items()}
        self.columns: dict[str, list[Scalar]] = {name: [] for name in self.types}
        # A case attribute stands on every event, and so does whatever the process derives.
        self.repeated = [
            name for name, each in recorded.items() if each.source == "derived" or not each.set_by
        ]
        self.clocks = {
            name: each.source
            for name, each in model.variables.items()
            if each.source in ("duration", "elapsed")
        }
        self.slips: list[tuple[Any, ...]] = []
        self.empty = 0
        self._enabled: dict[Marking, list[Transition]] = {}

    def run(self) -> None:
        now = FIRST_SECOND
        for number in range(1, self.options.cases + 1):
            if number % 1000 == 0:
                report("simulating", number / self.options.cases)
            self._play(str(number), now)
            if len(self.columns["case"]) > MAX_EVENTS:
                message = f"the log has more than {MAX_EVENTS:,} events after {counted(number, 'case')}"
                raise LimitError(message, "simulate fewer cases", option="cases")
            now += self._wait(self.options.arrivals)

    def _wait(self, mean: timedelta) -> int:
        return max(1, round(self.dice.expovariate(1 / mean.total_seconds())))

    def _drawn(self, activity: str | None) -> dict[str, Scalar]:
        return {name: draw() for name, draw in self.drawers[activity].items()}

    def _started(self) -> tuple[SimulatedCase, dict[str, Scalar]]:
        for _ in range(_MAX_EMPTY_IN_A_ROW):
            case = SimulatedCase(self.books, dice=self.dice, noise=self.options.noise, enabled=self._enabled)
            values = self._drawn(None)
            case.start(_present(values))
            if not case.is_over:
                return case, values
            self.empty += 1
        raise ModelError("every simulated case ends before its first activity", option="draw")

    def _play(self, name: str, now: int) -> None:
        case, at_start = self._started()
        # The tasks under way, by when they end, then by when they began.
        running: list[tuple[int, int, int, Transition]] = []
        order, opened = count(), None
        while not case.is_over:
            for task in case.tasks[len(running) :]:
                mean = self.options.durations.get(task.label or "", self.options.duration)
                heapq.heappush(running, (now + self._wait(mean), next(order), now, task))
            now, _, began, task = heapq.heappop(running)
            if now > _LAST_SECOND:
                raise LimitError("the simulation runs past the year 9999", "shorten `arrivals` or `duration`")
            values = self._drawn(task.label)
            if opened is None:
                # A log has no row for the start of a case, so its first event carries those values.
                opened, values = began, values | at_start
            seconds = {"duration": now - began, "elapsed": now - opened}
            case.position += 1
            case.complete(task, _present(values) | {key: seconds[each] for key, each in self.clocks.items()})
            values |= {each: case.values[each] for each in self.repeated}
            values |= {"case": name, "activity": task.label, "time": now, "start": began}
            for key, column in self.columns.items():
                column.append(values.get(key))
        self.slips += [(name, *slip) for slip in case.slips]


def _present(values: dict[str, Scalar]) -> dict[str, Scalar]:
    """As in a log, a missing value leaves the one before it standing."""
    return {name: value for name, value in values.items() if value is not None}
