"""What the commands show on the console."""

import re
import sys
import textwrap
from collections.abc import Generator, Iterable
from contextlib import contextmanager

import typer

from ..runtimes import progress
from ..runtimes.results import Result
from .diagnostics import Diagnostic
from .expectations import show_metric
from .ir import Block


def printable(text: str) -> str:
    """Text from a file must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", text)


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        title, _, rest = printable(str(diagnostic)).partition(":")
        colour = "red" if diagnostic.severity == "error" else "yellow"
        typer.echo(f"{typer.style(title, fg=colour, bold=True)}:{rest}\n", err=True)


def show_result(block: Block, result: Result) -> None:
    figures = [f"{name}\0{show_metric(value)}" for name, value in result.metrics.values().items()]
    scored = " (measured on training data)" if result.scored_on_training else ""
    lines = [line.replace("\0", " ") for line in textwrap.wrap(", ".join(figures), 100)]
    title = f"{block.kind} {block.name}"
    # `print` goes above the progress bar, which takes over `sys.stdout`.
    print(f"{typer.style(title, bold=True) if sys.stdout.isatty() else title}{scored}")
    for line in (*lines, *(f"note: {note}" for note in result.notes)):
        print(f"  {printable(line)}", flush=True)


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
