"""Gathers the samples that learners see from all parts of a log, with their variables."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ..arrays import Indices, Mask
from ..logs import Cases, Log
from ..logs.states import States
from ..models.processes import ProcessModel
from ..nets import replay_log
from .enrichment import Enrichment
from .graph_inputs import recent_events
from .samples import UNDECIDED, Samples, take_samples
from .trees import FOLDS

MAX_SAMPLES = 200_000
# With many choices and variables, each choice gets fewer samples, so that all of them fit in memory.
_MAX_VALUES, _MIN_SHARE = 100_000_000, 0.1


@dataclass(frozen=True, eq=False)
class Observations:
    """Samples at one choice, or a dataset's rows."""

    # A row for each: `branch` and `fold`; from a log also `case` (its number), `position` and `predecessor`.
    facts: pl.DataFrame
    columns: dict[str, pl.Series]

    def __len__(self) -> int:
        return self.facts.height

    @property
    def branch(self) -> Indices:
        return self.facts["branch"].to_numpy().astype(np.int64)

    def select(self, keep: Mask | Indices) -> Self:
        rows = pl.Series(np.flatnonzero(keep) if keep.dtype == np.bool_ else keep, dtype=pl.UInt32)
        return type(self)(self.facts[rows], {name: each.gather(rows) for name, each in self.columns.items()})


@dataclass(frozen=True)
class Sampling:
    """How a part's events become samples."""

    model: ProcessModel
    # The variables that new rules may read, in order of preference.
    candidates: tuple[str, ...]
    min_fitness: float
    sees_first_event: bool
    # What the predecessor is called before the first event.
    start: str
    # If given, `facts` also have `recent`: the case's latest events, numbered by these activities.
    graph_activities: tuple[str, ...] | None = None

    def decided(self, part: Log) -> tuple[Samples, Mask]:
        """The choices that were made, and which cases replay too badly to count."""
        replay = replay_log(self.model.net, part.variants)
        samples = take_samples(part, self.model, replay, self.min_fitness)
        is_poor = np.array([run.tokens.fitness < self.min_fitness for run in replay.runs], np.bool_)
        return samples.select(samples.branch != UNDECIDED), is_poor[part.variants.of_case]

    def enrichment(self, part: Log) -> Enrichment:
        return Enrichment(part, self.model.variables, self.model.prefixes, self.sees_first_event)


def keep_rates(cases: Cases, sampling: Sampling) -> NDArray[np.float64]:
    """For each choice, the share of its samples that the learners get."""
    choices, variants = len(sampling.model.choices), cases.variants
    fitting = _MAX_VALUES / max(choices * len(sampling.candidates), 1)
    most = min(MAX_SAMPLES, max(fitting, _MIN_SHARE * MAX_SAMPLES))
    states = sum(
        (len(each) + 1) * count for each, count in zip(variants.traces, variants.counts, strict=True)
    )
    if states <= most:
        return np.ones(choices)
    return most / np.maximum(np.sum(cases.map(partial(_sample_counts, sampling)), axis=0), most)


def _sample_counts(sampling: Sampling, part: Log) -> Indices:
    return np.bincount(sampling.decided(part)[0].choice, minlength=len(sampling.model.choices))


def observe(cases: Cases, sampling: Sampling, rates: NDArray[np.float64] | None = None) -> list[Observations]:
    """For each choice, in the order of the cases."""
    return [_joined(each) for each in zip(*cases.map(partial(_observe, sampling, rates)), strict=True)]


def _observe(sampling: Sampling, rates: NDArray[np.float64] | None, part: Log) -> list[Observations]:
    samples, _ = sampling.decided(part)
    seeds = seeds_of(part.cases["case"])
    if rates is not None and (rates < 1).any():
        lots = _scrambled(seeds[samples.case] + samples.position.astype(np.uint64)) >> np.uint64(11)
        samples = samples.select(lots < rates[samples.choice] * 2**53)
    samples = samples.select(np.argsort(samples.choice, kind="stable"))
    states = States(part, samples.case, samples.position)
    facts = pl.DataFrame(
        {
            "case": part.cases["number"].gather(samples.case),
            "position": samples.position,
            "predecessor": states.last_activity().fill_null(sampling.start),
            "branch": samples.branch,
            "fold": folds_of(seeds[samples.case]),
        }
    )
    if sampling.graph_activities is not None:
        facts = facts.with_columns(recent=pl.Series(recent_events(states, sampling.graph_activities)))
    columns = sampling.enrichment(part).at(samples.case, samples.position, sampling.candidates)
    bounds: list[int] = np.searchsorted(samples.choice, np.arange(len(sampling.model.choices) + 1)).tolist()
    return [
        Observations(
            facts[first:last], {name: each.slice(first, last - first) for name, each in columns.items()}
        )
        for first, last in pairwise(bounds)
    ]


def _joined(parts: Sequence[Observations]) -> Observations:
    if len(parts) == 1:
        return parts[0]
    joined = Observations(
        pl.concat(part.facts for part in parts),
        {name: pl.concat(part.columns[name] for part in parts) for name in parts[0].columns},
    )
    return joined.select(np.argsort(joined.facts["case"].to_numpy(), kind="stable"))


def seeds_of(ids: pl.Series) -> NDArray[np.uint64]:
    """A random number for each case, from its id alone: not from its place in a file, or in a part."""
    return _scrambled(np.fromiter(map(zlib.crc32, ids.cast(pl.Binary).to_list()), np.uint64, len(ids)))


def folds_of(seeds: NDArray[np.uint64]) -> Indices:
    return (seeds % np.uint64(FOLDS)).astype(np.int64)


def _scrambled(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The finaliser of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        numbers = (numbers ^ (numbers >> np.uint64(shift))) * np.uint64(factor)
    return numbers ^ (numbers >> np.uint64(31))
