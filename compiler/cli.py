"""The command line. Exit status: 0 fine, 1 an error or a failed `expect`, 2 wrong usage, 70 a bug."""

import atexit
import gc
import os
import shlex
import sys
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from ..runtimes.errors import UserError
from ..runtimes.paths import matching_files
from ..runtimes.wording import counted
from . import api
from .checks.failures import Failures
from .console import printable, progress_bar, show_diagnostics, show_run
from .diagnostics import Diagnostic, SpecError, writing
from .runtime_errors import diagnose

app = typer.Typer(
    description="A model compiler for process analysis.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

SpecPath = Annotated[Path, typer.Argument(metavar="SPEC", description="A .loom file.")]
Out = Annotated[
    Path | None, typer.Option("-o", "--out", description="The output folder. Default: build/<spec name>.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", description="Overrides a param.")
]
Format = Annotated[
    Literal["text", "json", "github", "sarif"],
    typer.Option("--format", description="How findings are written."),
]
Strict = Annotated[bool, typer.Option("--strict", description="Fails on warnings too.")]
Specs = Annotated[list[Path], typer.Argument(metavar="SPEC...", description=".loom files.")]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", description="Runs on this dask scheduler, or on `local` workers."),
]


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
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, description="Shows the version."),
    ] = False,
) -> None:
    """Options of `caseloom` itself."""


def _conclude(
    found: list[Diagnostic], form: str, summary: str | None, *, strict: bool, facts: dict[str, object]
) -> None:
    """In a format for programs, the standard output holds nothing else."""
    fails = any(strict or each.severity == "error" for each in found)
    if form == "text":
        show_diagnostics(found)
    else:
        from .formats import FORMATS

        print(FORMATS[form](found, {"passed": not fails} | facts))
    if summary:
        typer.echo(summary, err=form != "text")
    raise typer.Exit(fails)


@app.command()
def check(
    specs: Specs,
    data: Annotated[
        bool, typer.Option("--data", description="Also holds names against the data files.")
    ] = False,
    settings: Settings = None,
    form: Format = "text",
    strict: Strict = False,
) -> None:
    """Reports every error at once, reading no data."""
    params = _params(settings)
    found = list(dict.fromkeys(each for spec in specs for each in api.check(spec, params=params, data=data)))
    is_clean = all(each.severity == "warning" for each in found)
    _conclude(found, form, f"No errors in {counted(len(specs), 'spec')}." * is_clean, strict=strict, facts={})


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
        list[str] | None,
        typer.Option(metavar="BLOCK", description="Builds just this block and what it needs."),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", description="Runs every block, changed or not.")] = False,
    cluster: Cluster = None,
    form: Format = "text",
    strict: Strict = False,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", description="Writes the `expect` lines as JUnit XML.")
    ] = None,
) -> None:
    """Runs a spec, and writes its models, exports, metrics and report."""
    show, built = partial(show_run, to_stderr=form != "text"), None
    try:
        with progress_bar():
            built = api.build(
                spec,
                out,
                params=_params(settings),
                only=only or (),
                fresh=fresh,
                cluster=cluster,
                on_run=show,
            )
        found = built.diagnostics
    except SpecError as failure:
        found = failure.diagnostics
    except UserError as failure:
        found = [diagnose(failure, None)]
    if junit:
        from .formats import write_junit

        errors = [] if built else [each for each in found if each.severity == "error"]
        with writing(junit):
            write_junit(junit, spec.name, built.verdicts if built else [], errors)
    _conclude(found, form, built and built.summary, strict=strict, facts=built.facts() if built else {})


@app.command()
def apply(
    model: Annotated[
        Path, typer.Argument(metavar="OUT/BLOCK", description="A block's folder in a build's output.")
    ],
    data: Annotated[str, typer.Argument(metavar="INPUT", description="A log or dataset.")],
    out: Annotated[
        Path | None, typer.Option("-o", "--out", description="The CSV file. Default: the console.")
    ] = None,
    as_of: Annotated[
        str | None,
        typer.Option(metavar="TIME", description="For a predictor: the time from which to look ahead."),
    ] = None,
    cluster: Cluster = None,
) -> None:
    """Applies a built model to new data, and writes CSV."""
    from ..runtimes import notes
    from ..runtimes.applying import apply_stored
    from ..runtimes.logs.reports import write_report

    if out and out.exists() and any(map(out.samefile, matching_files(data))):
        raise typer.BadParameter("that would overwrite the input", param_hint="-o")
    with progress_bar(), notes.collected() as remarks:
        rows = apply_stored(model, data, as_of=as_of, cluster=cluster, scratch=out.parent if out else Path())
    for remark in remarks:
        typer.echo(f"note: {printable(remark)}", err=True)
    # Whoever reads the console's output, such as `head`, may have had enough.
    with writing(out) if out else suppress(OSError):
        write_report(rows, out or sys.stdout.buffer)


@app.command()
def init(
    data: Annotated[str, typer.Argument(metavar="DATA", description="An event log or a table.")],
    out: Annotated[
        Path | None, typer.Option("-o", "--out", description="The spec. Default: named after DATA.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(description="For a file that is not UTF-8, such as cp1252.")
    ] = None,
) -> None:
    """Writes a commented starter spec."""
    from .starter import write_starter

    with progress_bar():
        spec = write_starter(data, out, encoding)
    print(f"Wrote {spec}. Next: caseloom build {shlex.quote(str(spec))}")


@app.command()
def fmt(
    specs: Specs,
    only_check: Annotated[
        bool, typer.Option("--check", description="Changes nothing; fails if it would.")
    ] = False,
) -> None:
    """Gives specs one layout, and keeps their comments."""
    from .syntax.formatter import format_file

    found: list[Diagnostic] = []
    changed = False
    for spec in specs:
        with Failures(found):
            if format_file(spec, write=not only_check):
                print(f"{'Would change' if only_check else 'Changed'} {spec}")
                changed = True
    show_diagnostics(found)
    raise typer.Exit(bool(found) or (changed and only_check))


@app.command()
def diff(
    before: Annotated[Path, typer.Argument(metavar="OUT1", description="A build's output folder.")],
    after: Annotated[Path, typer.Argument(metavar="OUT2", description="A later one.")],
    form: Annotated[
        Literal["text", "markdown"], typer.Option("--format", description="How it is written.")
    ] = "text",
    exit_code: Annotated[bool, typer.Option("--exit-code", description="Fails if anything changed.")] = False,
) -> None:
    """Says what changed between two builds: flows, rules, thresholds, arcs, metrics."""
    from .diffing import as_markdown, as_text, diff_builds

    changes = diff_builds(before, after)
    print(printable(as_text(changes) if form == "text" else as_markdown(changes)))
    raise typer.Exit(exit_code and bool(changes))


@app.command()
def lsp(
    stdio: Annotated[
        bool, typer.Option("--stdio", hidden=True, description="Some editors always pass it.")
    ] = True,
) -> None:
    """Runs the language server on the standard input and output."""
    from .editor.server import serve

    serve()


def main() -> None:
    # Most objects here are modules' and live to the end. Collecting them takes a tenth of a short command.
    gc.freeze()
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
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
