"""Runs independent steps as tasks on a cluster, with their logs in parts."""

import os
import shutil
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...runtimes.cluster import Cluster, connect
from ...runtimes.logs import Cases
from ...runtimes.logs.partitions.read import read_partitioned
from ...runtimes.models.log_options import LogOptions
from ...runtimes.results import Result
from ..plan import Step
from .execution import Job, Runner

# The kinds that work part by part. Any other gathers its whole log on one worker.
_IN_PARTS = ("dataset", "process", "decisions", "audit")


@contextmanager
def on_cluster(address: str, stage: Path) -> Generator[Runner]:
    parts = stage / ".parts"
    with connect(address, parts) as cluster:
        yield partial(_start, cluster)
    # They are the log itself. If any is left, the build must fail rather than publish it.
    shutil.rmtree(parts)


def _start(cluster: Cluster, jobs: Sequence[Job]) -> list[Callable[[], Result]]:
    return [outcome.result for outcome in cluster.attempt(partial(_run, cluster, Path.cwd()), jobs)]


def _run(cluster: Cluster, start: Path, job: Job) -> Result:
    """A worker has another working directory than `start`. Notes name a file as they would there."""
    step, inputs = job
    written = step.block.source or ""
    if step.block.form != "file" or Path(written).is_absolute():
        return _call(cluster, step, inputs)
    block = step.block.model_copy(update={"source": str(start / written)})
    result = _call(cluster, replace(step, block=block), inputs)
    return replace(result, notes=tuple(note.replace(f"{start}{os.sep}", "") for note in result.notes))


def _call(cluster: Cluster, step: Step, inputs: dict[str, Result]) -> Result:
    if isinstance(step.options, LogOptions):
        return read_partitioned(step.block.source or "", step.options, cluster, cluster.scratch)
    if step.block.kind not in _IN_PARTS:
        inputs = {name: each.whole() if isinstance(each, Cases) else each for name, each in inputs.items()}
    return step.run(inputs)
