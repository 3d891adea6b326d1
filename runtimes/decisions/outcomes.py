"""Mines one table for a column of a dataset."""

import numpy as np
import polars as pl

from ..errors import DataError
from ..logs import Dataset
from ..logs.values.cells import as_cell_values, cell_type
from ..logs.values.text import as_text
from ..logs.vetting.attributes import left_out_note
from ..logs.vetting.identifiers import is_identifier
from ..logs.vetting.shifts import shifted_shares
from ..models.names import resolve_columns, words_of
from ..models.process_options import OutcomeOptions
from ..models.processes import Variable
from ..tables.matching import matching_rules
from ..wording import counted
from .apply import OutcomeModel
from .learning import Lesson
from .lints import few_samples, given_away
from .observations import Observations, folds_of, seeds_of
from .results import OutcomeRules
from .rivals import right_by
from .scores import metrics_of
from .tabulation import Draft, tabulate

MAX_OUTCOMES = 100


def mine_outcome(dataset: Dataset, options: OutcomeOptions) -> OutcomeRules:
    (target,) = resolve_columns([options.target], dataset.columns)
    notes: list[str] = []
    if lacking := dataset.rows[target].null_count():
        notes.append(f"left out {counted(lacking, 'row')} with no `{target}`")
    training, scoring = (
        rows.drop_nulls(pl.selectors.by_name(target)) for rows in (dataset.training, dataset.scoring)
    )
    outcomes = _outcomes(training[target])
    variables = {
        name: Variable(type=cell_type(training[name]))
        for name in _inputs(training, dataset, target, options, notes)
    }

    def observed(rows: pl.DataFrame) -> Observations:
        # An outcome that only held-out rows have is one that no rule gets right.
        branch = as_text(rows[target]).replace_strict(outcomes, range(len(outcomes)), default=len(outcomes))
        folds = folds_of(seeds_of(pl.int_range(rows.height, eager=True).cast(pl.String)))
        facts = pl.DataFrame({"branch": branch.cast(pl.Int64), "fold": folds})
        return Observations(facts, {name: as_cell_values(rows[name]) for name in variables})

    lesson, tested = Lesson.of(observed(training), variables), observed(scoring)
    draft = Draft(target, lesson.leaves(len(outcomes), options.max_rules), {})
    (table,) = tabulate([draft], outcomes, variables, options)
    rule, taken = matching_rules(table, tested.columns, len(tested)), np.bincount(lesson.seen.branch)
    advice = np.array([outcomes.index(str(each.then["next"])) for each in table.rules])
    scored = pl.DataFrame(
        {
            "samples": np.ones(len(tested), np.int64),
            "is_right": advice[rule] == tested.branch,
            "is_usual": tested.branch == taken.argmax(),
            "automated": np.array([each.then["automated"] for each in table.rules], np.bool_)[rule],
        }
    )
    warnings = (
        given_away(target, table, dataset.reading.options.derive),
        shifted_shares(as_text(training[target]), as_text(scoring[target]), f"rows have `{target}`"),
        few_samples({f"`{name}`": count for name, count in zip(outcomes, taken.tolist(), strict=True)}),
    )
    return OutcomeRules(
        metrics=metrics_of(
            [table], scored, {each: right_by(each, [lesson], tested) for each in options.compare}
        ),
        notes=tuple(notes),
        warnings=tuple(filter(None, warnings)),
        scored_on_training=not dataset.has_holdout,
        stored=OutcomeModel(table=table, reading=dataset.reading),
    )


def _outcomes(values: pl.Series) -> list[str]:
    if values.is_empty():
        raise DataError(f"no training row has a `{values.name}`", option="target")
    distinct = values.unique().sort()
    if len(distinct) > MAX_OUTCOMES:
        raise DataError(
            f"`{values.name}` has {len(distinct):,} values, and a table may choose among {MAX_OUTCOMES}",
            "`derive` a column of classes in the dataset, such as `late: days > 10`",
            option="target",
        )
    return as_text(distinct).to_list()


def _inputs(
    rows: pl.DataFrame, dataset: Dataset, target: str, options: OutcomeOptions, notes: list[str]
) -> list[str]:
    names = [name for name in dataset.columns if name != target]
    ignored = resolve_columns(options.ignore, dataset.columns)
    if options.use is not None:
        used = resolve_columns(options.use, dataset.columns)
        if target in used:
            raise DataError(f"`{target}` is the target, so rules cannot read it", option="use")
        return [name for name in names if name in used]
    names = [name for name in names if name not in ignored]
    reasons = {name: reason for name in names if (reason := _unlearnable(rows[name]))}
    notes += left_out_note("rules do not read", reasons)
    return [name for name in names if name not in reasons]


def _unlearnable(values: pl.Series) -> str | None:
    if cell_type(values) == "date":
        return "a timestamp"
    if words_of(values.name)[-1:] == ["resource"]:
        return "the resource"
    return "an identifier" if is_identifier(values) else None
