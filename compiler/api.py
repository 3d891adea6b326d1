"""`check`, `compile` and `build`, for Python programs and the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..runtimes.results import Result
from ..runtimes.storage import write_json, write_text
from .checks import check_spec
from .checks.parameters import Setting
from .diagnostics import Code, Diagnostic, SpecError, in_order
from .execution import Execution, OnResult
from .expectations import MetricValues, Verdict, judge, metrics_of
from .ir import Checked
from .output import publish, staging
from .plan import make_plan

Settings = Mapping[str, Setting] | None


@dataclass(frozen=True)
class Build:
    out: Path
    results: dict[str, Result]
    metrics: MetricValues
    verdicts: list[Verdict]
    # Warnings, and an error for each `expect` that does not hold.
    diagnostics: list[Diagnostic]

    @property
    def passed(self) -> bool:
        return all(verdict.holds for verdict in self.verdicts)


def check(spec: str | Path, *, params: Settings = None, data: bool = False) -> list[Diagnostic]:
    """All errors and warnings. With `data`, it also reads the files and holds names against them."""
    checked = check_spec(Path(spec), params)
    if not data:
        return checked.diagnostics
    execution = Execution(checked.spec, make_plan(checked.spec))
    execution.read_data()
    return in_order([*checked.diagnostics, *execution.errors])


def compile_spec(spec: str | Path, out: str | Path | None = None, *, params: Settings = None) -> Path:
    """Writes `ir.json` and `pipeline.py`, reading no data, and returns their folder."""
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
    on_result: OnResult | None = None,
) -> Build:
    """Runs a spec. An error raises `SpecError` and writes nothing. A failed `expect` shows in `passed`."""
    from .manifest import manifest
    from .pipeline import pipeline_script

    spec, out = _paths(spec, out)
    checked = _without_errors(spec, params)
    plan = make_plan(checked.spec, (only,) if isinstance(only, str) else tuple(only))
    execution = Execution(checked.spec, plan, on_result)
    with staging(out) as stage:
        for phase in (execution.read_data, execution.run_models, lambda: execution.write(stage)):
            phase()
            if execution.errors:
                raise SpecError(*execution.errors)
        metrics = metrics_of(execution.results)
        verdicts = [judge(line.text, line.condition, metrics) for line in plan.expectations]
        write_json(stage / "metrics.json", metrics)
        write_text(stage / "pipeline.py", pipeline_script(plan, spec.name))
        publish(
            stage, out, manifest(plan, checked.files, verdicts), keep=set(checked.spec.blocks) - set(metrics)
        )
    failed = [
        Diagnostic(Code.EXPECTATION, line.span, f"expected {line.text}", verdict.evidence)
        for line, verdict in zip(plan.expectations, verdicts, strict=True)
        if not verdict.holds
    ]
    return Build(out, execution.results, metrics, verdicts, [*checked.diagnostics, *failed])


def _paths(spec: str | Path, out: str | Path | None) -> tuple[Path, Path]:
    return Path(spec), Path("build", Path(spec).stem) if out is None else Path(out)


def _without_errors(spec: Path, params: Settings) -> Checked:
    checked = check_spec(spec, params)
    if checked.has_errors:
        raise SpecError(*checked.diagnostics)
    return checked
