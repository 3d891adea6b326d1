"""Puts a finished run's files together, and publishes them."""

import shutil
from pathlib import Path

from ...runtimes.writing import write_json, write_text
from ..expectations import Verdict
from ..ir import Checked
from .execution import Execution
from .fingerprints import digest, files_under
from .manifest import manifest
from .output import earlier_files, publish

_SUMMARY = "summary"


def assemble(
    checked: Checked,
    execution: Execution,
    folders: list[Path],
    verdicts: list[Verdict],
    stage: Path,
    out: Path,
) -> None:
    plan, spec = execution.plan, checked.files[0]
    for folder in folders:
        _copy(files_under(folder), folder, stage)
    if left_out := [name for name in checked.spec.blocks if name not in execution]:
        _copy([name for name in earlier_files(out) if name.partition("/")[0] in left_out], out, stage)
    else:
        execution.cache.keep_only([*execution.slots, _SUMMARY])

    def write_summary(folder: Path) -> None:
        from ..pipeline import pipeline_script
        from ..report import report_html

        write_json(folder / "metrics.json", execution.metrics)
        write_text(folder / "pipeline.py", pipeline_script(plan, spec.name))
        write_text(
            folder / "report.html", report_html(spec.stem, [*execution.runs.values()], verdicts, stage)
        )

    keys = {name: each.key for name, each in execution.fingerprints.items()}
    key = digest([spec.name, keys, repr(verdicts), execution.slots])
    summary = execution.cache.made(_SUMMARY, key, write_summary)
    _copy(files_under(summary), summary, stage)
    facts = manifest(plan, checked.files, execution.fingerprints, verdicts)
    publish(stage, out, facts, facts["inputs"])


def _copy(names: list[str], source: Path, target: Path) -> None:
    """`copytree` would bury the cause of a failure, such as a full disk, in a list of its own."""
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source / name, target / name)
