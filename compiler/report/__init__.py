"""`report.html`: one file that works offline, for a reader who has never seen the spec."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ...runtimes.models.names import xml_safe
from ...runtimes.wording import counted
from ...templates import render
from ..blocks import forms_of
from ..building.runs import BlockRun
from ..built import BuiltBlock
from ..expectations import Verdict, show_metric
from .audits import audit_story
from .networks import network_story
from .parts import MAX_ROWS, Figure, Fold, Grid, Story, Words
from .patterns import patterns_story
from .prediction import durations_story, predictor_story
from .processes import process_story, table_story


def _data_story(run: BlockRun, _: BuiltBlock) -> Story:
    counts = {name: int(value or 0) for name, value in run.metrics.items()}
    if run.block.kind == "dataset":
        return Story(f"{counted(counts['rows'], 'row')} with {counted(counts['columns'], 'column')}.")
    if run.block.kind == "taxonomy":
        return Story(f"{counts['nodes']:,} values and groups, on {counted(counts['depth'], 'level')}.")
    finding = f"{counted(counts['cases'], 'case')} with {counted(counts['events'], 'event')}"
    finding += (
        f" of {counts['activities']:,} activities, along {counted(counts['variants'], 'different route')}."
    )
    return Story(finding + f" Still running: {counts['open_cases']:,}." * bool(counts["open_cases"]))


# In the order in which they are told.
STORIES: dict[str, tuple[str, Callable[[BlockRun, BuiltBlock], Story]]] = {
    "decisions": ("Decisions", process_story),
    "process": ("Process", process_story),
    "table": ("Decision table", table_story),
    "audit": ("Audit", audit_story),
    "predictor": ("Predictions", predictor_story),
    "durations": ("Durations", durations_story),
    "patterns": ("Patterns", patterns_story),
    "network": ("Causes", network_story),
    "log": ("Event log", _data_story),
    "dataset": ("Dataset", _data_story),
    "taxonomy": ("Taxonomy", _data_story),
}


@dataclass(frozen=True)
class _Section:
    run: BlockRun
    title: str
    origin: str
    story: Story
    figures: Fold

    @property
    def is_data(self) -> bool:
        return STORIES[self.run.block.kind][1] is _data_story


def report_html(name: str, runs: Sequence[BlockRun], verdicts: Sequence[Verdict], out: Path) -> str:
    """`out` has the blocks' folders."""
    with_rules = {run.block.source_block: run.block.name for run in runs if run.block.kind == "decisions"}

    def told(run: BlockRun, story: Story) -> Story:
        if run.block.form == "log" and run.block.kind == "process" and run.block.name in with_rules:
            return Story(
                story.finding, [Words(f"It is drawn above, with the rules of {with_rules[run.block.name]}.")]
            )
        return story

    sections = [
        _Section(
            run, title, _origin(run), told(run, tell(run, BuiltBlock(out / run.block.name))), _figures(run)
        )
        for kind, (title, tell) in STORIES.items()
        for run in runs
        if run.block.kind == kind
    ]
    text = render("report.html", name=name, sections=sections, verdicts=verdicts, max_rows=MAX_ROWS)
    return xml_safe(text)


def _origin(run: BlockRun) -> str:
    block = run.block
    if block.form == "file":
        return f"read from {PurePosixPath(block.source or '').name}"
    if block.form == "nothing":
        return "as it was written"
    return f"{'simulated' if block.kind == 'log' else 'made'} from {' and '.join(block.inputs)}"


def _figures(run: BlockRun) -> Fold:
    fields = forms_of(run.block.kind)[run.block.form].metrics.model_fields
    rows = [
        [name, Figure(show_metric(value)), (fields[name].description or "") if name in fields else ""]
        for name, value in run.metrics.items()
    ]
    is_asked_for = any(name not in fields for name in run.metrics) and run.block.kind == "network"
    return Fold("All figures", [Grid(["Figure", "Value", "Meaning"], rows)], is_open=is_asked_for)
