"""Puts a predictor's parts together, to say what becomes of cases. Scoring and `apply` both call this."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from ..logs.states import States
from ..models.base import Frozen
from ..models.log_options import LogReading
from ..models.predictor_options import Consensus, PredictorOptions
from ..progress import track
from .arrays import DAY, NOWHERE, Arrays, Doubles, Floats, Indices, chunks
from .blend import Blend, Weights
from .decoding import Decoder
from .features import Features
from .idling import Waits
from .outcomes import stop_rows
from .prefix_tree import PrefixTree
from .timing import Breach, Remaining
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from ..durations import DurationModel

MAX_SUFFIX = 1_000
# How many sampled suffixes grow at a time.
_BRANCHES = 16_384


class Settings(Frozen):
    """All of a predictor that is not an array."""

    options: PredictorOptions
    reading: LogReading
    vocabulary: Vocabulary
    weights: Weights
    # The length of the longest training trace.
    longest: int

    @property
    def deadline_days(self) -> float | None:
        return self.options.deadline.total_seconds() / DAY if self.options.deadline else None


@dataclass(frozen=True, eq=False)
class Forecast:
    """A row for each prefix. A time or chance that the model cannot tell is NaN."""

    next: Indices
    probability: Doubles
    # As from `spelled`.
    suffixes: list[str]
    remaining_days: Doubles
    breach_probability: Doubles


@dataclass(frozen=True, eq=False)
class Forecaster:
    settings: Settings
    # By name: those of the `Blend`, and "guide", "waits", "remaining" and "breach" if there are any.
    parts: dict[str, Arrays]
    durations: "DurationModel | None" = None

    def forecast(
        self, features: Features, rows: Indices, idle: Doubles | None = None, *, steps: int = MAX_SUFFIX
    ) -> Forecast:
        """After the events `rows`, and `idle` more days. A suffix has at most `steps` activities."""
        idle = np.zeros(len(rows)) if idle is None else idle
        following, probability = np.zeros(len(rows), np.int64), np.zeros(len(rows))
        suffixes, days = list[str](), np.zeros(len(rows))
        decoder = self._decoder if steps > 1 else replace(self._decoder, samples=1)
        nodes = decoder.tree.nodes(features)[rows] if decoder.tree else np.full(len(rows), NOWHERE)
        room = np.clip(self.settings.longest - features.states.position[rows], 1, steps)
        # One thread, so that sums come out the same on any number of cores.
        with threadpool_limits(1, "blas"):
            size = min(_BRANCHES // decoder.samples, 2048)
            for part in track(chunks(np.arange(len(rows)), size), "predicting"):
                walk = self._blend.start(features, rows[part])
                shares = self._first_step(walk.probabilities, features.history.last[rows[part]], idle[part])
                chosen = decoder.decode(walk, shares, nodes[part], room[part])
                following[part], days[part] = chosen.next, chosen.days
                probability[part] = shares[np.arange(len(part)), chosen.next]
                suffixes += chosen.texts
        ends = following == self.settings.vocabulary.end
        has_stopped = stop_rows(features, self.settings.options.until)[rows] <= rows
        days = self._remaining_days(features, rows, idle, suffixes, days)
        return Forecast(
            following,
            probability,
            suffixes,
            np.where(ends | has_stopped, days * 0, days),
            self._breach_probability(features, rows, idle, np.where(ends, 1 - probability, 1)),
        )

    def names(self, suffix: str) -> list[str]:
        activities = self.settings.vocabulary.activities
        return [activities[ord(letter)] for letter in suffix]

    @cached_property
    def _blend(self) -> Blend:
        return Blend(self.settings.weights, self.parts)

    @cached_property
    def _decoder(self) -> Decoder:
        options = self.settings.options
        return Decoder(
            options.decode.samples if isinstance(options.decode, Consensus) else 1,
            PrefixTree(self.parts["guide"]) if "guide" in self.parts else None,
            self.settings.vocabulary.activities.index(options.until) if options.until else None,
        )

    def _first_step(self, shares: Floats, last: Indices, idle: Doubles) -> Floats:
        if (waiting := idle > 0).any():
            shares[waiting] = Waits(self.parts["waits"]).given_idle(
                shares[waiting], last[waiting], idle[waiting]
            )
        # Of a case with no known activity, all that can be said is what is common.
        shares[last == self.settings.vocabulary.end] = self.parts["overall"]["shares"]
        return shares

    @cached_property
    def _remaining(self) -> Remaining | None:
        return Remaining(self.parts["remaining"]) if "remaining" in self.parts else None

    def _remaining_days(
        self, features: Features, rows: Indices, idle: Doubles, suffixes: list[str], summed: Doubles
    ) -> Doubles:
        """`summed` is the LSTM's waits along each suffix."""
        if self.durations:
            until = self._decoder.until
            timed = (
                suffixes if until is None else ["".join(each.partition(chr(until))[:2]) for each in suffixes]
            )
            states = States(features.states.log, features.states.case[rows], features.states.position[rows])
            summed = self.durations.remaining_seconds(states, [self.names(each) for each in timed]) / DAY
        elif not self._remaining:
            return np.full(len(rows), np.nan)
        elif "lstm" not in self.parts:
            return self._remaining.days(features.table(rows), idle)
        if self._remaining and idle.any():
            return self._remaining.after_idling(summed, features.table(rows), idle)
        return np.maximum(summed - idle, 0)

    @cached_property
    def _breach(self) -> Breach:
        return Breach(self.parts["breach"])

    def _breach_probability(
        self, features: Features, rows: Indices, idle: Doubles, goes_on: Doubles
    ) -> Doubles:
        deadline = self.settings.deadline_days
        if deadline is None:
            return np.full(len(rows), np.nan)
        chance = self._breach.probability(
            features.table(rows), idle, deadline - features.elapsed[rows] - idle
        )
        stops = stop_rows(features, self.settings.options.until)[rows]
        is_late = features.elapsed[np.minimum(stops, rows)] > deadline
        return np.where(is_late | (stops <= rows), is_late, chance * goes_on)
