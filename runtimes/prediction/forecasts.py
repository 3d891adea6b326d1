"""Puts a predictor's parts together, to say what becomes of cases. Scoring and `apply` both call this."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import NOWHERE, Arrays, Floats, Indices
from ..logs.states import States
from ..models.base import Frozen
from ..models.log_options import LogReading
from ..models.predictor_options import Consensus, PredictorOptions
from ..threads import in_parallel, one_thread_for_matrices
from .arrays import DAY, Singles, chunks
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
# How many sampled suffixes, and cases, are worked on at a time.
_BRANCHES = 16_384
_MAX_CASES = 2_048


class Settings(Frozen):
    """All of a predictor that is not an array."""

    options: PredictorOptions
    reading: LogReading
    vocabulary: Vocabulary
    weights: Weights
    # The length of the longest training trace.
    longest: int


def deadline_days(options: PredictorOptions) -> float | None:
    return options.deadline.total_seconds() / DAY if options.deadline else None


@dataclass(frozen=True, eq=False)
class Forecast:
    """A row for each prefix."""

    next: Indices
    probability: Floats
    # As from `spelled`.
    suffixes: list[str]
    # The LSTM's waits, summed along each suffix.
    waits: Floats


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Each method tells of the cases after the events `rows` and `idle` more days. What it cannot is NaN."""

    settings: Settings
    # By name: those of the `Blend`, "overall", and any of "guide", "waits", "remaining" and "breach".
    parts: dict[str, Arrays]
    durations: "DurationModel | None" = None

    def forecast(
        self, features: Features, rows: Indices, idle: Floats, *, steps: int = MAX_SUFFIX
    ) -> Forecast:
        """A suffix has at most `steps` activities, and stops at the length of the longest training trace."""
        following, probability = np.zeros(len(rows), np.int64), np.zeros(len(rows))
        waits = np.zeros(len(rows))
        decoder = self._decoder if steps > 1 else replace(self._decoder, samples=1)
        nodes = decoder.tree.nodes(features)[rows] if decoder.tree else np.full(len(rows), NOWHERE)
        room = np.clip(self.settings.longest - features.states.position[rows], 1, steps)

        def decode(part: Indices) -> list[str]:
            walk = self._blend.start(features, rows[part])
            shares = self._first_step(walk.probabilities, features.history.last[rows[part]], idle[part])
            chosen = decoder.decode(walk, shares, nodes[part], room[part])
            following[part], waits[part] = chosen.next, chosen.days
            probability[part] = shares[np.arange(len(part)), chosen.next]
            return chosen.texts

        parts = chunks(np.arange(len(rows)), min(_BRANCHES // decoder.samples, _MAX_CASES))
        with one_thread_for_matrices():
            suffixes = [text for texts in in_parallel(decode, parts, "predicting") for text in texts]
        return Forecast(following, probability, suffixes, waits)

    def remaining_days(self, features: Features, rows: Indices, idle: Floats, forecast: Forecast) -> Floats:
        trees, table = self._remaining, features.table(rows)
        if self.durations:
            states = States(features.states.log, features.states.case[rows], features.states.position[rows])
            days = self.durations.remaining_seconds(states, self._timed_activities(forecast.suffixes)) / DAY
        elif trees:
            days = forecast.waits if "lstm" in self.parts else trees.days(table)
        else:
            return np.full(len(rows), np.nan)
        if idle.any():
            days = trees.after_idling(days, table, idle) if trees else np.maximum(days - idle, 0)
        has_stopped = stop_rows(features, self.settings.options.until)[rows] <= rows
        return np.where(has_stopped | (forecast.next == self.settings.vocabulary.end), 0, days)

    def breach_probability(
        self, features: Features, rows: Indices, idle: Floats, forecast: Forecast
    ) -> Floats:
        deadline = deadline_days(self.settings.options)
        if deadline is None:
            return np.full(len(rows), np.nan)
        chance = self._breach.probability(
            features.table(rows), idle, deadline - features.elapsed[rows] - idle
        )
        # A case that has probably ended can be late only if it has not.
        chance *= np.where(forecast.next == self.settings.vocabulary.end, 1 - forecast.probability, 1)
        stops = stop_rows(features, self.settings.options.until)[rows]
        is_late = features.elapsed[np.minimum(stops, rows)] > deadline
        return np.where(is_late | (stops <= rows), is_late, chance)

    def names(self, suffix: str) -> list[str]:
        activities = self.settings.vocabulary.activities
        return [activities[ord(letter)] for letter in suffix]

    def _timed_activities(self, suffixes: list[str]) -> list[list[str]]:
        until = self._decoder.until
        return [
            self.names(each if until is None else "".join(each.partition(chr(until))[:2]))
            for each in suffixes
        ]

    def _first_step(self, shares: Singles, last: Indices, idle: Floats) -> Singles:
        if (waiting := idle > 0).any():
            shares[waiting] = Waits(self.parts["waits"]).given_idle(
                shares[waiting], last[waiting], idle[waiting]
            )
        # Of a case with no known activity, all that can be said is what is common.
        shares[last == self.settings.vocabulary.end] = self.parts["overall"]["shares"]
        return shares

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

    @cached_property
    def _remaining(self) -> Remaining | None:
        return Remaining(self.parts["remaining"]) if "remaining" in self.parts else None

    @cached_property
    def _breach(self) -> Breach:
        return Breach(self.parts["breach"])
