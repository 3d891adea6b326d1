"""What the commands show on the console."""

import re
import sys
import textwrap
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from ..runtimes import progress
from .diagnostics import Diagnostic
from .expectations import show_metric

if TYPE_CHECKING:
    from .building.runs import BlockRun


def printable(text: str) -> str:
    """Text from a file must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        title, _, rest = printable(str(diagnostic)).partition(":")
        colour = "red" if diagnostic.severity == "error" else "yellow"
        typer.echo(f"{typer.style(title, fg=colour, bold=True)}:{rest}\n", err=True)


def show_run(run: "BlockRun", *, to_stderr: bool = False) -> None:
    # The progress bar takes over both streams, and puts what is printed above itself.
    stream = sys.stderr if to_stderr else sys.stdout
    figures = [f"{name}\0{show_metric(value)}" for name, value in run.metrics.items()]
    lines = [line.replace("\0", " ") for line in textwrap.wrap(", ".join(figures), 100)]
    title = f"{run.block.kind} {run.block.name}"
    remarks = [] if run.is_first else [f"ran again: {run.reason}" if run.reason else "unchanged"]
    remarks += ["measured on training data"] * run.scored_on_training
    title = typer.style(title, bold=True) if stream.isatty() else title
    print(title + printable(f" ({'; '.join(remarks)})" * bool(remarks)), file=stream)
    for line in (*lines, *(f"note: {note}" for note in run.notes)):
        print(f"  {printable(line)}", file=stream, flush=True)


@contextmanager
def progress_bar() -> Generator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.SpinnerColumn(), bars.TextColumn("{task.description}", markup=False), bars.BarColumn()
    console = Console(stderr=True)
    with bars.Progress(
        *columns,
        bars.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("starting", total=1)
        token = progress.listener.set(
            lambda doing, share: bar.update(task, description=doing, completed=share)
        )
        try:
            yield
        finally:
            progress.listener.reset(token)
