"""Each activity instance of a log is a task."""

from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl

from ..arrays import Indices
from ..errors import DataError
from ..logs import Log, reread_log
from ..logs.columns import visible
from ..logs.expressions import Evaluator
from ..logs.files.sources import Source
from ..logs.holdout import ranks
from ..logs.states import States
from ..logs.vetting.identifiers import unlearnable
from ..models.base import Auto, Frozen
from ..models.duration_options import LogDurationOptions
from ..models.expressions import WHOLE_CASE, Column, Expression, call, calls_any, columns_of
from ..models.log_options import Fold, Last, LogReading, Random
from ..models.names import match_name
from .steps import Steps, began, has_starts, hours_since_previous, hours_worked, recorded_steps
from .tasks import Examples, Tasks, as_target, make_tasks, refuse_target, tied_to

_HINDSIGHT = tuple(name for name in WHOLE_CASE if name not in ("starts_with", "started"))
_SEASON = call("season", Column(column="clock"))


class LogColumns(Frozen):
    kind: Literal["log"] = "log"
    reading: LogReading
    # None is the activity's hours: from its start if `by_starts`, or else from the previous activity's end.
    target: str | None
    by_starts: bool
    actor: str | None
    item: str | None
    context: Auto | Expression | None
    features: tuple[str, ...]
    # Whether the features are the event's own. If not, they are read as they stood before it.
    own_features: bool

    @property
    def by_time(self) -> bool:
        return not isinstance(self.reading.options.holdout, Random | Fold)

    def examples(self, log: Log) -> Examples:
        steps = recorded_steps(log)
        if self.target:
            target = as_target(log.events[self.target])
        else:
            target = hours_worked(log) if self.by_starts else hours_since_previous(steps)
        return Examples(self.recorded(steps), target, self._case_order(log)[log.case_of_event])

    def read(self, data: Source, *, needs_time: bool) -> tuple[pl.DataFrame, Tasks]:
        """New events as they are shown, and their tasks."""
        needed = [name for name in (self.actor, self.item, *self.features) if name]
        needed += columns_of(self.context) if isinstance(self.context, Expression) else []
        log = reread_log(data, self._with_optional_end(), needed)
        names = visible(log.events.columns)
        if self._has_only_starts(log):
            log = replace(log, events=log.events.with_columns(start="time"))
            names = ["start" if name == "time" else name for name in names]
        private = {match_name(name, log.attributes) for name in self.reading.options.private}
        shown = pl.DataFrame([log.events[name] for name in names if name not in private])
        return shown, self.recorded(recorded_steps(log))

    def _with_optional_end(self) -> LogReading:
        """Work that is still to be done has no end. The reader then takes its start for the time."""
        if "start" not in self.reading.roles:
            return self.reading
        options = self.reading.options.model_copy(update={"start": Auto()})
        return self.reading.model_copy(update={"options": options})

    def _has_only_starts(self, log: Log) -> bool:
        times = [header for header, role in log.evaluator.aliases.items() if role == "time"]
        return any(match_name(header, times) for header in self.reading.roles.get("start", ()))

    def recorded(self, steps: Steps) -> Tasks:
        """The tasks of all of a log's events."""
        known, log = steps.known, steps.known.log
        through = States(log, known.case, known.position + 1)

        def own(name: str) -> pl.Series:
            return known.if_known([name], _latest(through, name, hindsight=True))

        moment, clock = began(steps, by_starts=self.by_starts)
        actor = known.if_known([self.actor], _column(log, self.actor)) if self.actor else None
        context = self._context(log, clock)
        if context is not None and isinstance(self.context, Expression):
            context = known.if_known(columns_of(self.context), context)
        features = {name: own(name) if self.own_features else _latest(known, name) for name in self.features}
        roles = [actor, own(self.item) if self.item else None, context]
        return make_tasks(len(clock), roles, features | self._course(steps, clock), moment)

    def foreseen(self, steps: Steps) -> Tasks:
        """The steps as they look from the state before them, when it is open who will do them, and when."""
        known, log = steps.known, steps.known.log
        unknown = pl.repeat(None, len(known.case), dtype=pl.Datetime, eager=True)

        def latest(name: str) -> pl.Series:
            return steps.activity if name == "activity" else _latest(known, name)

        stays = self.actor in ("activity", *self.reading.case_attributes)
        context = self._context(log, log.clock() if log.has_times else None)
        if context is not None:
            inputs = columns_of(self.context) if isinstance(self.context, Expression) else []
            context = known.if_known(inputs, known.of_last_event(context))
        roles = [
            latest(self.actor) if self.actor and stays else None,
            latest(self.item) if self.item else None,
        ]
        features = {name: latest(name) for name in self.features} | self._course(steps, unknown)
        ended = known.of_last_event(log.events["time"]) if log.has_times else None
        return make_tasks(len(unknown), [*roles, context], features, ended)

    def _context(self, log: Log, clock: pl.Series | None) -> pl.Series | None:
        if isinstance(self.context, Auto) and clock is not None:
            return Evaluator().evaluate(_SEASON, clock.to_frame("clock"))
        if isinstance(self.context, Expression) and set(columns_of(self.context)) <= set(log.events.columns):
            return log.evaluator.evaluate(self.context, log.events, "context")
        return None

    def _course(self, steps: Steps, clock: pl.Series) -> dict[str, pl.Series]:
        if self.own_features:
            return {}
        return {
            **({} if "activity" in (self.actor, self.item) else {"activity": steps.activity}),
            "previous activity": steps.previous,
            "earlier repeats": steps.repeats,
            "starting hour": clock.dt.hour() + clock.dt.minute() / 60,
            "starting weekday": clock.dt.weekday(),
        }

    def _case_order(self, log: Log) -> Indices:
        if isinstance(self.reading.options.holdout, Last) or not log.has_times:
            return np.arange(log.cases.height)
        return ranks(log.events["time"].gather(log.offsets[:-1]), log.cases["case"])


def _column(log: Log, name: str) -> pl.Series:
    """Missing throughout if the log lacks it, as a predictor's own log may."""
    return log.events[name] if name in log.events.columns else log.events["case"].clear(log.events.height)


def _latest(states: States, name: str, *, hindsight: bool = False) -> pl.Series:
    if name in states.log.events.columns:
        return states.latest(name, hindsight=hindsight)
    return pl.repeat(None, len(states.case), dtype=pl.String, eager=True)


def log_columns(log: Log, options: LogDurationOptions, notes: list[str]) -> LogColumns:
    training = log.training

    def named(name: str | Auto | None, default: str | None = None) -> str | None:
        if not isinstance(name, str):
            return name and default
        return log.evaluator.column(name, log.events)

    target, actor = named(options.target), named(options.actor, log.resource)
    item, context = named(options.item, "activity"), options.context
    if isinstance(context, Expression):
        context = log.evaluator.resolve(context, log.events)
        if calls_any(context, _HINDSIGHT):
            raise DataError(
                "`context` looks at the whole case, which is not known beforehand", option="context"
            )
    if not target and not log.has_times:
        raise DataError("the log has no times, so it has no durations", "name a column of them with `target`")
    if not target and not has_starts(training):
        notes.append("the log has no start times, so a duration runs from the end of the previous activity")
    derived = {name: columns_of(expression) for name, expression in log.derived.items()}
    if isinstance(options.features, Auto):
        taken = {
            actor,
            item,
            *unlearnable(training),
            *(tied_to(target, derived, upstream=True) if target else ()),
        }
        features = [name for name in log.attributes if name not in taken]
    else:
        features = [name for name in map(named, options.features) if name]
    own = [] if isinstance(options.features, Auto) else features
    in_context = columns_of(context) if isinstance(context, Expression) else []
    if target:
        refuse_target(
            {"actor": [actor], "item": [item], "context": in_context, "features": own}, target, derived
        )
    elif ended := tied_to("time", derived, upstream=False).intersection([actor, item, *own, *in_context]):
        notes.append(f"`{min(ended)}` tells when an activity ended, which is not known beforehand")
    return LogColumns(
        # Which cases are open depends on held-out ones too, and makes no difference here.
        reading=log.reading.model_copy(update={"open_below": {}}),
        target=target,
        by_starts=has_starts(training),
        actor=actor,
        item=item,
        context=context,
        features=tuple(features),
        own_features=not isinstance(options.features, Auto),
    )
