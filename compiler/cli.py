"""The command line. Exit status: 0 fine, 1 an error or a failed `expect`, 2 wrong usage, 70 a bug."""

import os
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

from ..runtimes.errors import UserError, counted
from . import api
from .console import printable, progress_bar, show_diagnostics, show_result
from .diagnostics import Code, SpecError, error
from .runtime_errors import diagnose

app = typer.Typer(
    help="A model compiler for process analysis.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

SpecPath = Annotated[Path, typer.Argument(metavar="SPEC", help="A .loom file.")]
Out = Annotated[
    Path | None, typer.Option("-o", "--out", help="The output folder. Default: build/<spec name>.")
]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Overrides a param.")]


def _params(settings: list[str] | None) -> dict[str, str]:
    pairs = [setting.partition("=") for setting in settings or ()]
    if not all(equals for _, equals, _ in pairs):
        raise typer.BadParameter("write NAME=VALUE", param_hint="--set")
    return {name: value for name, _, value in pairs}


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"caseloom {version('caseloom')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Shows the version.")
    ] = False,
) -> None:
    """Options of `caseloom` itself."""


@app.command()
def check(
    specs: Annotated[list[Path], typer.Argument(metavar="SPEC...", help=".loom files.")],
    data: Annotated[bool, typer.Option("--data", help="Also holds names against the data files.")] = False,
    settings: Settings = None,
) -> None:
    """Reports every error at once, reading no data."""
    found = [each for spec in specs for each in api.check(spec, params=_params(settings), data=data)]
    show_diagnostics(dict.fromkeys(found))
    if any(each.severity == "error" for each in found):
        raise typer.Exit(1)
    print(f"No errors in {counted(len(specs), 'spec')}.")


@app.command("compile")
def compile_command(spec: SpecPath, out: Out = None, settings: Settings = None) -> None:
    """Writes ir.json and pipeline.py, reading no data."""
    print(f"Wrote ir.json and pipeline.py to {api.compile_spec(spec, out, params=_params(settings))}")


@app.command()
def build(
    spec: SpecPath,
    out: Out = None,
    settings: Settings = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="BLOCK", help="Builds just this block and what it needs.")
    ] = None,
) -> None:
    """Runs a spec, and writes its models, exports and metrics."""
    with progress_bar():
        built = api.build(spec, out, params=_params(settings), only=only or (), on_result=show_result)
    show_diagnostics(built.diagnostics)
    held = sum(verdict.holds for verdict in built.verdicts)
    summary = f" {held} of {counted(len(built.verdicts), 'expectation')} held." if built.verdicts else ""
    print(f"Wrote {built.out}.{summary}")
    if not built.passed:
        raise typer.Exit(1)


@app.command()
def apply(
    model: Annotated[Path, typer.Argument(metavar="OUT/BLOCK", help="A block's folder in a build's output.")],
    data: Annotated[str, typer.Argument(metavar="INPUT", help="A log or dataset.")],
    out: Annotated[
        Path | None, typer.Option("-o", "--out", help="The CSV file. Default: the console.")
    ] = None,
) -> None:
    """Applies a built model to new data, and writes CSV."""
    from ..runtimes import load, notes
    from ..runtimes.logs.reports import write_report

    if out and out.exists() and Path(data).exists() and out.samefile(data):
        raise typer.BadParameter("that would overwrite the input", param_hint="-o")
    with progress_bar(), notes.collected() as remarks:
        rows = load(model).apply(data)
    for remark in remarks:
        typer.echo(f"note: {printable(remark)}", err=True)
    try:
        write_report(rows, out or sys.stdout.buffer)
    except OSError as failure:
        if not out:
            # Whoever read the console's output, such as `head`, has had enough.
            return
        raise error(Code.OUTPUT, None, f"cannot write `{out}`: {failure.strerror or failure}") from failure


def main() -> None:
    try:
        app()
    except SpecError as failure:
        show_diagnostics(failure.diagnostics)
        sys.exit(1)
    except UserError as failure:
        show_diagnostics([diagnose(failure, None)])
        sys.exit(1)
    except Exception as bug:
        if os.environ.get("CASELOOM_DEBUG"):
            traceback.print_exc()
        print(
            f"Caseloom has hit a bug of its own ({type(bug).__name__}). Please report it, with the details "
            "that the same command shows when CASELOOM_DEBUG=1 is set.",
            file=sys.stderr,
        )
        sys.exit(70)
