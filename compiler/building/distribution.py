"""Runs independent steps as tasks on a cluster, with their logs in parts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...runtimes.cluster import Cluster
from ...runtimes.logs import Cases
from ...runtimes.logs.partitions import read_partitioned
from ...runtimes.models.log_options import LogOptions
from ...runtimes.results import Result
from ..plan import Step

# The kinds that work part by part. Any other gathers its whole log on one worker.
_IN_PARTS = ("dataset", "process", "decisions", "audit")
Job = tuple[Step, dict[str, Result]]


def run_on(cluster: Cluster, jobs: Sequence[Job]) -> list[Callable[[], Result]]:
    anchored = [(_with_full_path(step), inputs) for step, inputs in jobs]
    return [outcome.result for outcome in cluster.attempt(partial(_run, cluster), anchored)]


def _with_full_path(step: Step) -> Step:
    """A worker has another working directory."""
    if step.block.form != "file":
        return step
    source = str(Path(step.block.source or "").absolute())
    return replace(step, block=step.block.model_copy(update={"source": source}))


def _run(cluster: Cluster, job: Job) -> Result:
    step, inputs = job
    if isinstance(step.options, LogOptions):
        return read_partitioned(step.block.source or "", step.options, cluster, cluster.scratch)
    if step.block.kind not in _IN_PARTS:
        inputs = {name: each.whole() if isinstance(each, Cases) else each for name, each in inputs.items()}
    return step.run(inputs)
