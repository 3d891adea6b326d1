"""Mines the stable patterns of a log or a dataset, and holds them against the held-out cases."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from ..logs import Cases, Dataset
from ..logs.reports import write_report
from ..models.log_options import DatasetReading, LogReading
from ..models.pattern_options import PatternMetrics, PatternOptions, RowPatternOptions
from ..results import Result
from ..storage import store
from ..wording import counted
from .apply import PatternModel, packed
from .concepts import Concepts
from .fields import Taxonomies
from .inputs import CaseRows, fit_projection
from .matching import extents_in
from .ranking import ranked
from .sets import Sets
from .stability import HIGH, LOW, VALUE
from .strategy import find_concepts
from .traces import Encoded, Projection, Trait

AnyOptions = PatternOptions | RowPatternOptions
_NO_SHARE = pl.lit(None, pl.Float64)


@dataclass(frozen=True, kw_only=True, eq=False)
class Patterns(Result):
    # The columns of `concepts.csv`, but with `parents` as lists.
    concepts: pl.DataFrame
    found: Concepts
    projection: Projection
    vocabulary: list[Trait]
    reading: LogReading | DatasetReading

    @cached_property
    def model(self) -> PatternModel:
        traits, states = self.found.patterns.states.compacted()
        return PatternModel(
            log=self.reading if isinstance(self.reading, LogReading) else None,
            dataset=self.reading if isinstance(self.reading, DatasetReading) else None,
            projection=self.projection,
            traits=tuple(map(self.vocabulary.__getitem__, traits)),
            states=packed(states),
            patterns=packed(self.found.patterns.sequences),
            concepts=packed(self.found.intents)[: np.count_nonzero(self.found.support)],
        )

    def save(self, folder: Path) -> None:
        store(folder, "patterns", self.model)
        parents = pl.col("parents").cast(pl.List(pl.String)).list.join(" ").replace("", None)
        write_report(self.concepts.with_columns(parents), folder / "concepts.csv")


def mine_patterns(
    cases: Cases, options: PatternOptions | None = None, *, taxonomies: Taxonomies | None = None
) -> Patterns:
    log, options = cases.whole(), options or PatternOptions()
    holds = log.about_cases(options.contrast, "contrast", "boolean") if options.contrast else None
    held_out = CaseRows.of_log(log.scoring) if log.has_holdout else None
    return _mine(
        CaseRows.of_log(log.training), held_out, log.cases["held_out"], holds, options, taxonomies or {}
    )


def mine_row_patterns(
    dataset: Dataset, options: RowPatternOptions | None = None, *, taxonomies: Taxonomies | None = None
) -> Patterns:
    """Each row is a case with one state."""
    options = options or RowPatternOptions()
    holds = dataset.evaluator.holds(options.contrast, dataset.rows, "contrast") if options.contrast else None
    training = CaseRows.of_rows(dataset, dataset.training)
    held_out = CaseRows.of_rows(dataset, dataset.scoring) if dataset.has_holdout else None
    return _mine(training, held_out, pl.Series(dataset.held_out), holds, options, taxonomies or {})


def _mine(
    training: CaseRows,
    held_out: CaseRows | None,
    is_held_out: pl.Series,
    holds: pl.Series | None,
    options: AnyOptions,
    taxonomies: Taxonomies,
) -> Patterns:
    notes: list[str] = []
    projection = fit_projection(training, options, taxonomies, notes)
    learned, fresh = training.encoded(projection), held_out.encoded(projection) if held_out else None
    found, words = ranked(find_concepts(learned.traces, options), projection, learned, options)
    assert found.parents
    notes += _remarks(learned, found, options)

    concepts = _table(found, words)
    if holds is not None:
        meeting = _counts(found.extents, learned, holds.filter(~is_held_out))
        concepts = concepts.with_columns(contrast=_share(meeting, "support"), held_out_contrast=_NO_SHARE)
    if fresh:
        shown = extents_in(fresh, learned.vocabulary, found.patterns, found.intents)
        # The bottom concept has no patterns to fail, but no case shows it.
        support = shown.sums(fresh.traces.weights) * (found.support > 0)
        concepts = concepts.with_columns(held_out_support=support)
        if holds is not None:
            meeting = _counts(shown, fresh, holds.filter(is_held_out))
            concepts = concepts.with_columns(held_out_contrast=_share(meeting, "held_out_support"))
    with_pattern = concepts.filter(found.intents.lengths > 0)
    confirmed = int((with_pattern["held_out_support" if fresh else "support"] > 0).sum())
    return Patterns(
        metrics=PatternMetrics(
            concepts=len(words),
            edges=len(found.parents.items),
            confirmed=confirmed / with_pattern.height if with_pattern.height else None,
        ),
        notes=tuple(notes),
        scored_on_training=fresh is None,
        concepts=concepts,
        found=found,
        projection=projection,
        vocabulary=learned.vocabulary,
        reading=training.data.reading,
    )


def _remarks(cases: Encoded, found: Concepts, options: AnyOptions) -> list[str]:
    notes: list[str] = []
    if cases.empty_events:
        cause = "a required field" if options.required else "every field"
        notes.append(
            f"{counted(cases.empty_events, 'training state')} can be in no pattern: {cause} is missing"
        )
    if short := int(cases.traces.weights[cases.traces.sequences.lengths == 0].sum()):
        notes.append(f"{counted(short, 'training case')} had too few states for `min_length`")
    if options.top != "all" and found.extents.size < options.top:
        notes.append(f"the search found only {counted(found.extents.size, 'concept')}")
    return notes


def _table(found: Concepts, words: list[str]) -> pl.DataFrame:
    assert found.parents
    ids = pl.Series(found.parents.items).cast(pl.Int64) + 1
    table = pl.DataFrame(
        {
            "id": np.arange(1, len(words) + 1),
            "pattern": pl.Series(words, dtype=pl.String),
            "support": found.support,
            "delta": found.delta,
            "stability_low": found.stability[:, LOW],
            "stability_high": found.stability[:, HIGH],
        }
    )
    lists = pl.DataFrame({"id": found.parents.owners + 1, "parents": ids}).group_by("id").agg("parents")
    return table.join(lists, "id", "left", maintain_order="left").with_columns(
        pl.col("parents").fill_null([]),
        stability=pl.Series(found.stability[:, VALUE]).fill_nan(None),
        held_out_support=pl.lit(None, pl.Int64),
    )


def _counts(extents: Sets, cases: Encoded, chosen: pl.Series) -> pl.Series:
    """For each extent, how many of the chosen cases it holds."""
    traces = cases.trace_of_case[chosen.to_numpy()]
    return pl.Series(extents.sums(np.bincount(traces, minlength=len(cases.traces.weights))))


def _share(counts: pl.Series, whole: str) -> pl.Expr:
    return pl.when(pl.col(whole) > 0).then(pl.lit(counts) / pl.col(whole))
