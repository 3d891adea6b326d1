"""Mines the rules at each choice of a process, and scores them."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ..errors import counted
from ..logs import Log
from ..logs.holdout import shuffled_ranks
from ..logs.reports import write_report
from ..models.conditions import condition_of
from ..models.cycles import idle_cycle
from ..models.names import require_activities
from ..models.process_options import DecisionMetrics, DecisionOptions
from ..models.processes import OUTSIDE, Decision, ProcessModel
from ..models.tables import Table
from ..nets import Process, replay_log
from ..progress import track
from ..storage import store
from .apply import DecisionModel
from .enrichment import Enrichment
from .forest import forest_predictions
from .learning import Lesson, learn_decision, lessons_at, predecessors_of
from .prefixes import frequent_prefixes, with_ancestors
from .samples import UNDECIDED, Samples, take_samples
from .trees import FOLDS
from .variables import candidate_variables, described
from .verdicts import verdicts_of

_RULE_COLUMNS = (
    "table",
    "rule",
    "condition",
    "next",
    "samples",
    "accuracy",
    "frequency",
    "anomaly",
    "automated",
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Decisions(Process):
    stored: DecisionModel
    # The cases that the rules were scored on.
    scored: Log

    def save(self, folder: Path) -> None:
        store(folder, "decisions", self.stored)
        tables = [table for decision in self.model.decisions.values() for table in decision.tables]
        write_report(rules_frame(tables, self.model), folder / "rules.csv")


def rules_frame(tables: list[Table], model: ProcessModel | None) -> pl.DataFrame:
    rows = [
        {
            "table": table.name,
            "rule": number,
            "condition": condition_of(rule, table, model),
            "samples": rule.samples,
        }
        | rule.then
        for table in tables
        for number, rule in enumerate(table.rules, 1)
    ]
    return pl.DataFrame({name: [row[name] for row in rows] for name in _RULE_COLUMNS})


def mine_decisions(process: Process, options: DecisionOptions | None = None, *, log: Log) -> Decisions:
    options, model, training = options or DecisionOptions(), process.model, log.training
    require_activities(options.manual, log.activities)
    notes: list[str] = []
    variables = candidate_variables(training, model.net, options, notes)
    prefixes = frequent_prefixes(training) if "prefix" in options.features else {}
    sees_first_event = options.initial == "first_event"
    learned, scored = (
        Enrichment(part, variables, prefixes, sees_first_event) for part in (training, log.scoring)
    )
    samples = _decided(training, model, options, notes, "learned from")
    scored_samples = _decided(log.scoring, model, options, notes, "scored") if log.has_holdout else samples
    folds = shuffled_ranks(training.cases["case"], 0) % FOLDS

    decisions: dict[str, Decision] = {}
    right = Counter[str]()
    for number, choice in track(list(enumerate(model.choices)), "learning rules"):
        own, tested = (each.select(each.choice == number) for each in (samples, scored_samples))
        lessons = lessons_at(own, learned, folds, options)
        decisions[choice.id] = learn_decision(choice, lessons, learned, options)
        right["baseline"] += int((tested.branch == np.bincount(own.branch, minlength=1).argmax()).sum())
        if "forest" in options.compare:
            right["forest"] += _right_by_forest(lessons, tested, scored)

    model = _assemble(model, decisions, learned)
    stored = DecisionModel(process=model, reading=log.reading, sees_first_event=sees_first_event)
    return Decisions(
        metrics=_metrics(model, scored_samples, stored.enrichment(log.scoring), right, options),
        notes=tuple(notes),
        scored_on_training=not log.has_holdout,
        model=model,
        stored=stored,
        scored=log.scoring,
    )


def _decided(log: Log, model: ProcessModel, options: DecisionOptions, notes: list[str], use: str) -> Samples:
    replay = replay_log(model.net, log.variants)
    poor = sum(
        count
        for run, count in zip(replay.runs, log.variants.counts, strict=True)
        if run.tokens.fitness < options.min_fitness
    )
    if poor:
        notes.append(
            f"{counted(poor, 'case')} under `min_fitness` {'was' if poor == 1 else 'were'} not {use}"
        )
    samples = take_samples(log, model, replay, options.min_fitness)
    return samples.select(samples.branch != UNDECIDED)


def _assemble(model: ProcessModel, decisions: dict[str, Decision], learned: Enrichment) -> ProcessModel:
    """The model with its rules, and with only the variables and prefixes that they read."""
    cells = [
        each for decision in decisions.values() for rule in decision.table.rules for each in rule.when.items()
    ]
    used = {name for name, _ in cells}
    variables = {name: variable for name, variable in learned.variables.items() if name in used}
    named = {
        node
        for name, cell in cells
        if variables[name].source == "prefix"
        for node in learned.prefixes
        if cell.accepts(node) != cell.accepts(OUTSIDE)
    }
    model = ProcessModel(
        net=model.net,
        decisions=decisions,
        variables=described(learned.log, model.net, variables, sees_first_event=learned.sees_first_event),
        prefixes=with_ancestors(learned.prefixes, named),
    )
    while cycle := idle_cycle(model):
        choice = min(
            cycle, key=lambda each: sum(rule.samples or 0 for rule in model.decisions[each.id].table.rules)
        )
        model = model.model_copy(
            update={"decisions": model.decisions | {choice.id: model.decisions[choice.id].left_to_people()}}
        )
    return model


def _right_by_forest(lessons: list[Lesson], samples: Samples, enrichment: Enrichment) -> int:
    predicted = np.full(
        len(samples), np.bincount(np.concatenate([each.classes for each in lessons]), minlength=1).argmax()
    )
    predecessors = predecessors_of(samples, enrichment)
    for lesson in lessons:
        rows = (
            np.ones(len(samples), np.bool_)
            if lesson.predecessor is None
            else (predecessors == lesson.predecessor).to_numpy()
        )
        columns = enrichment.at(
            samples.case[rows], samples.position[rows], [each.name for each in lesson.features]
        )
        predicted[rows] = forest_predictions(lesson.features, lesson.classes, columns, int(rows.sum()))
    return int((predicted == samples.branch).sum())


def _metrics(
    model: ProcessModel,
    samples: Samples,
    enrichment: Enrichment,
    right: Counter[str],
    options: DecisionOptions,
) -> DecisionMetrics:
    automated = 0
    for verdicts in verdicts_of(model, samples, enrichment):
        hits = verdicts.predicted == verdicts.samples.branch
        automated += int(verdicts.automated.sum())
        right.update(rules=int(hits.sum()), automated=int(hits[verdicts.automated].sum()))
    tables = [table for decision in model.decisions.values() for table in decision.tables]
    return DecisionMetrics(
        tables=len(tables),
        rules=sum(len(table.rules) for table in tables),
        accuracy=share(right["rules"], len(samples)),
        baseline=share(right["baseline"], len(samples)),
        automated=share(automated, len(samples)),
        automated_accuracy=share(right["automated"], automated),
        **{f"{learner}_accuracy": share(right[learner], len(samples)) for learner in options.compare},
    )


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
