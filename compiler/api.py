"""`check`, `compile` and `build`, for Python programs and the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..runtimes.results import Result
from ..runtimes.wording import counted
from ..runtimes.writing import write_json, write_text
from .checks import check_spec
from .checks.parameters import Setting
from .diagnostics import Code, Diagnostic, SpecError, in_order
from .expectations import MetricValues, Verdict, judge
from .ir import Checked
from .plan import make_plan

if TYPE_CHECKING:
    from .building.execution import OnRun
    from .building.runs import BlockRun

Settings = Mapping[str, Setting] | None


@dataclass(frozen=True)
class Build:
    out: Path
    # A result that an earlier build made is loaded when it is asked for.
    results: Mapping[str, Result]
    runs: "dict[str, BlockRun]"
    metrics: MetricValues
    verdicts: list[Verdict]
    # Warnings, and an error for each `expect` that does not hold.
    diagnostics: list[Diagnostic]

    @property
    def passed(self) -> bool:
        return all(verdict.holds for verdict in self.verdicts)

    @property
    def summary(self) -> str:
        count = sum(each.holds for each in self.verdicts)
        held = f" {count} of {counted(len(self.verdicts), 'expectation')} held."
        return f"Wrote {self.out}.{held * bool(self.verdicts)} The report is {self.out / 'report.html'}."

    def facts(self) -> dict[str, object]:
        """What `--format json` adds to the diagnostics."""
        return {
            "out": str(self.out),
            "metrics": self.metrics,
            "expectations": [{"expect": each.text, "holds": each.holds} for each in self.verdicts],
            "ran": {name: run.reason for name, run in self.runs.items() if run.reason},
        }


def check(spec: str | Path, *, params: Settings = None, data: bool = False) -> list[Diagnostic]:
    """All errors and warnings. With `data`, it also reads the files and holds names against them."""
    checked = check_spec(Path(spec), params)
    if not data:
        return checked.diagnostics
    from .checks.data import check_data

    return in_order([*checked.diagnostics, *check_data(checked.spec)])


def compile_spec(spec: str | Path, out: str | Path | None = None, *, params: Settings = None) -> Path:
    """Writes `ir.json` and `pipeline.py`, reading no data, and returns their folder."""
    from .building.output import staging
    from .pipeline import pipeline_script

    spec, out = _paths(spec, out)
    checked = _without_errors(spec, params)
    with staging(out) as stage:
        write_json(stage / "ir.json", checked.spec.model_dump(mode="json"))
        write_text(stage / "pipeline.py", pipeline_script(make_plan(checked.spec), spec.name))
        for name in ("ir.json", "pipeline.py"):
            (stage / name).replace(out / name)
    return out


def build(
    spec: str | Path,
    out: str | Path | None = None,
    *,
    params: Settings = None,
    only: Sequence[str] = (),
    fresh: bool = False,
    cluster: str | None = None,
    on_run: "OnRun | None" = None,
) -> Build:
    """Runs a spec. An error raises `SpecError` and writes nothing. A failed `expect` shows in `passed`."""
    from .building.assembly import assemble
    from .building.cache import cache_for, forget_deleted_outputs
    from .building.execution import Execution, run_here
    from .building.output import staging

    spec, out = _paths(spec, out)
    checked = _without_errors(spec, params)
    plan = make_plan(checked.spec, (only,) if isinstance(only, str) else tuple(only))
    forget_deleted_outputs()
    with staging(out) as stage, cache_for(out, fresh=fresh) as cache:
        execution = Execution(plan, cache, on_run)
        if cluster is None:
            folders = execution.run(run_here)
        else:
            from .building.distribution import on_cluster

            with on_cluster(cluster, stage) as runner:
                folders = execution.run(runner)
        verdicts = [judge(line.text, line.condition, execution.metrics) for line in plan.expectations]
        assemble(checked, execution, folders, verdicts, stage, out)
    failed = [
        Diagnostic(Code.EXPECTATION, line.span, f"expected {line.text}", verdict.evidence)
        for line, verdict in zip(plan.expectations, verdicts, strict=True)
        if not verdict.holds
    ]
    warnings = [*checked.diagnostics, *(each for run in execution.runs.values() for each in run.warnings)]
    return Build(out, execution, execution.runs, execution.metrics, verdicts, [*warnings, *failed])


def _paths(spec: str | Path, out: str | Path | None) -> tuple[Path, Path]:
    return Path(spec), Path("build", Path(spec).stem) if out is None else Path(out)


def _without_errors(spec: Path, params: Settings) -> Checked:
    checked = check_spec(spec, params)
    if checked.has_errors:
        raise SpecError(*checked.diagnostics)
    return checked
