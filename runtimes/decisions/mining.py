"""Mines the rules at each choice of a process, and scores them."""

from collections import Counter
from dataclasses import replace

import polars as pl

from ..errors import DataError
from ..extras import require_extra
from ..logs import Cases
from ..logs.excerpts import varied_cases
from ..logs.vetting.hindsight import hindsight_lints
from ..logs.vetting.shifts import different_endings
from ..models.choices import START
from ..models.cycles import idle_cycle
from ..models.names import require_activities, unused
from ..models.process_options import DecisionOptions
from ..models.processes import OUTSIDE, Decision, ProcessModel
from ..nets import Process
from ..progress import report, track
from ..results import Lint
from ..wording import counted, listing
from .apply import DecisionModel
from .learning import decision_of, draft_tables, lessons_at, recounted
from .lints import few_samples
from .observations import Sampling, keep_rates, observe
from .prefixes import frequent_prefixes, with_ancestors
from .reports import outcomes_of, report_frames, tables_of
from .results import Decisions
from .rivals import right_by
from .scores import metrics_of
from .tabulation import Draft
from .tallies import Tally, tally_rules
from .variables import candidate_variables, described


def mine_decisions(process: Process, options: DecisionOptions | None = None, *, log: Cases) -> Decisions:
    """The rules that the process has already stay as they are."""
    options, given = options or DecisionOptions(), process.model
    require_activities(options.manual, {*log.activities, *given.net.activities})
    if "gnn" in options.compare:
        require_extra("torch", "neural", "`compare: [gnn]`")
    notes: list[str] = []
    sampling = _sampling(given, log, options, notes)
    variables = sampling.model.variables
    drafts, rivals = _learn(log, sampling, options, notes)

    def decided(drafts: dict[int, list[Draft]]) -> ProcessModel:
        choices = given.choices
        mined = {
            choices[n].id: decision_of(choices[n], each, variables, options) for n, each in drafts.items()
        }
        decisions = {each.id: (given.decisions | mined)[each.id] for each in choices}
        return sampling.model.model_copy(update={"decisions": decisions})

    # A tree may have seen only some of the samples. The figures of its rules come from all of them.
    report("scoring rules", 0)
    tally = tally_rules(log, replace(sampling, model=decided(drafts)))
    for number, own in drafts.items():
        rules = sum(len(draft.leaves) for draft in own) + bool(own[0].scope)
        drafts[number] = recounted(own, tally.of_rules(number, rules, len(given.choices[number].branches)))
    model = _without_idle_cycles(_trimmed(decided(drafts), given, log.training, sampling), given)

    outcomes = outcomes_of(model, tally)
    scored = outcomes.filter(pl.col("held_out") == log.has_holdout)
    # Where someone wrote the rules, a rival is given their result.
    by_written = int(scored.filter("is_right", ~pl.col("choice").is_in(list(drafts)))["samples"].sum())
    return Decisions(
        metrics=metrics_of(
            tables_of(model), scored, {name: rivals[name] + by_written for name in options.compare}
        ),
        notes=(*notes, *_left_out(tally)),
        warnings=_warnings(log, sampling.model, drafts),
        scored_on_training=not log.has_holdout,
        model=model,
        stored=DecisionModel(process=model, reading=log.reading, sees_first_event=sampling.sees_first_event),
        scored=varied_cases(log.scoring),
        reports=report_frames(model, tally, outcomes),
    )


def _sampling(given: ProcessModel, log: Cases, options: DecisionOptions, notes: list[str]) -> Sampling:
    if given.net.activities and not set(given.net.activities) & set(log.activities):
        raise DataError(
            f"the log has none of the process's activities, such as {listing(given.net.activities, 3)}",
            f"`rename` the log's own: {listing(log.activities, 8)}",
            option="log",
        )
    start = unused(START, log.activities)
    variables = candidate_variables(log.training, given, options, start, notes)
    has_prefix = any(each.source == "prefix" for each in variables.values())
    # Rules that read the prefix already go by the numbers of their own tree.
    prefixes = given.prefixes or (frequent_prefixes(log.training) if has_prefix else {})
    return Sampling(
        given.model_copy(update={"variables": given.variables | variables, "prefixes": prefixes}),
        tuple(variables),
        options.min_fitness,
        options.initial == "first_event",
        start,
        log.training.activities if "gnn" in options.compare else None,
    )


def _learn(
    log: Cases, sampling: Sampling, options: DecisionOptions, notes: list[str]
) -> tuple[dict[int, list[Draft]], Counter[str]]:
    """The tables for each choice that has none, by its number, and how many samples each rival gets right."""
    model = sampling.model
    free = [number for number, choice in enumerate(model.choices) if choice.id not in model.decisions]
    report("taking samples", 0)
    rates = keep_rates(log.training, sampling)
    seen = observe(log.training, sampling, rates)
    tested = observe(log.scoring, sampling) if options.compare else []
    if thinned := [number for number in free if rates[number] < 1]:
        drawn = sum(len(seen[number]) for number in thinned)
        notes.append(
            f"at {counted(len(thinned), 'choice')}, rules were learned from a seeded draw of "
            f"{counted(drawn, 'sample')}; their figures count all samples"
        )
    drafts: dict[int, list[Draft]] = {}
    right = Counter[str]()
    for number in track(free, "learning rules"):
        lessons = lessons_at(seen[number], model.variables, options.tables)
        drafts[number] = draft_tables(model.choices[number], lessons, model.variables, options)
        right.update(
            {rival: right_by(rival, lessons, tested[number]) for rival in dict.fromkeys(options.compare)}
        )
    return drafts, right


def _trimmed(model: ProcessModel, given: ProcessModel, training: Cases, sampling: Sampling) -> ProcessModel:
    """With only the variables and prefixes that the process was given, or that its rules read."""
    cells = [
        each
        for decision in model.decisions.values()
        for rule in decision.table.rules
        for each in rule.when.items()
    ]
    fresh = {name for name, _ in cells} - given.variables.keys()
    named = {
        node
        for name, cell in cells
        if name in fresh and model.variables[name].source == "prefix"
        for node in model.prefixes
        if cell.accepts(node) != cell.accepts(OUTSIDE)
    }
    variables = {name: variable for name, variable in model.variables.items() if name in fresh}
    variables = described(training, model.net, variables, sees_first_event=sampling.sees_first_event)
    prefixes = given.prefixes or with_ancestors(model.prefixes, named)
    return model.model_copy(update={"variables": variables | given.variables, "prefixes": prefixes})


def _without_idle_cycles(model: ProcessModel, given: ProcessModel) -> ProcessModel:
    """Where mined rules could loop with no task, a person takes the least busy choice of the loop."""

    def samples(decision: Decision) -> int:
        return sum(rule.samples or 0 for rule in decision.table.rules)

    while mined := [each.id for each in idle_cycle(model) or () if each.id not in given.decisions]:
        decisions = model.decisions
        quietest = min((samples(decisions[each]), each) for each in mined)[1]
        model = model.model_copy(
            update={"decisions": decisions | {quietest: decisions[quietest].left_to_people()}}
        )
    return model


def _left_out(tally: Tally) -> list[str]:
    return [
        f"{counted(count, 'case')} under `min_fitness` {'was' if count == 1 else 'were'} not {use}"
        for count, use in zip(tally.poor.tolist(), ("learned from", "scored"), strict=True)
        if count
    ]


def _warnings(log: Cases, model: ProcessModel, drafts: dict[int, list[Draft]]) -> tuple[Lint, ...]:
    taken = {
        f"`{branch}` {choice.name}": sum(int(leaf.counts[place]) for draft in own for leaf in draft.leaves)
        for number, own in drafts.items()
        for choice in [model.choices[number]]
        for place, branch in enumerate(choice.branches)
    }
    attributes = [name for name in model.variables if name in log.attributes and drafts]
    return tuple(
        filter(None, (*hindsight_lints(log, attributes), different_endings(log), few_samples(taken)))
    )
