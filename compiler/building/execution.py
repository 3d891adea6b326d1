"""Runs the steps that an earlier build does not answer, going on after an error to report all that it can."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from ...runtimes import progress
from ...runtimes.errors import DataError, UserError
from ...runtimes.results import Result
from ..blocks import DATA_KINDS, forms_of
from ..checks.failures import Failures
from ..expectations import MetricValues
from ..plan import Plan, Step
from ..runtime_errors import diagnose, diagnose_block, unknown_names
from .cache import Cache
from .fingerprints import file_hashes, fingerprints
from .runs import FIRST_BUILD, BlockRun

OnRun = Callable[[BlockRun], None]
Job = tuple[Step, dict[str, Result]]
# Starts independent steps with their inputs. Calling an answer gives the result, or raises its error.
Runner = Callable[[Sequence[Job]], Sequence[Callable[[], Result]]]
_KEPT = (*DATA_KINDS, "process", "decisions")


def run_here(jobs: Sequence[Job]) -> list[Callable[[], Result]]:
    return [partial(step.run, inputs) for step, inputs in jobs]


class Execution(Mapping[str, Result]):
    """As a mapping, it gives each block's result, from the cache if the block did not run."""

    def __init__(self, plan: Plan, cache: Cache, on_run: OnRun | None = None) -> None:
        self.plan, self.cache, self._on_run = plan, cache, on_run
        self.fingerprints = fingerprints(plan)
        self._runs: dict[str, BlockRun] = {}
        self._failures = Failures()
        self._steps = {step.block.name: step for step in plan.steps}
        self._results: dict[str, Result] = {}
        self._reasons: dict[str, str] = {}
        self._runner: Runner = run_here

    @property
    def runs(self) -> dict[str, BlockRun]:
        """In the plan's order."""
        return {name: self._runs[name] for name in self}

    @property
    def metrics(self) -> MetricValues:
        return {name: run.metrics for name, run in self.runs.items()}

    @property
    def slots(self) -> list[str]:
        own = (f"{use} {name}" for name in self._steps for use in ("block", "kept"))
        return [*own, *(f"export {each.function} {each.folder}" for each in self.plan.writes)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._steps)

    def __len__(self) -> int:
        return len(self._steps)

    def __contains__(self, name: object) -> bool:
        return name in self._steps

    def __getitem__(self, name: str) -> Result:
        if name not in self._results:
            step = self._steps[name]
            self._results[name] = self._restored(name) or self._runner([(step, self._inputs(step))])[0]()
        return self._results[name]

    def run(self, runner: Runner) -> list[Path]:
        """Gives the folders whose files, put together, are the blocks' part of the output."""
        self._runner = runner
        try:
            self._read_data()
            self._failures.raise_any()
            self._run_all(self.plan.steps)
            self._failures.raise_any()
            folders = self._export()
            self._failures.raise_any()
        finally:
            self._runner = run_here
        return folders

    def _read_data(self) -> None:
        """Runs the blocks that only read data, so that a wrong name is found before anything is mined."""
        for name, step in self._steps.items():
            facts = self.cache.get(f"block {name}")
            if reason := self.fingerprints[name].change_since(facts["parts"]) if facts else FIRST_BUILD:
                self._reasons[name] = reason
            elif facts:
                self._note(BlockRun.from_facts(step.block, facts))
        self._run_all([step for step in self.plan.steps if step.block.kind in DATA_KINDS])
        for name in self._reasons:
            block = self._steps[name].block
            data = [
                each
                for each in block.inputs
                if self._steps[each].block.kind in DATA_KINDS and each in self._runs
            ]
            if data and block.mentions and block.kind not in DATA_KINDS:
                self._failures.found += unknown_names(block, data[0], self[data[0]].names())

    def _export(self) -> list[Path]:
        folders = [self.cache.files(f"block {name}") for name in self._steps]
        for write in self.plan.writes:
            progress.report(f"writing {write.folder}", 0)
            slot, key = f"export {write.function} {write.folder}", self.fingerprints[write.block].key
            try:
                folders.append(self.cache.made(slot, key, lambda out, w=write: w.run(self[w.block], out)))
            except UserError as failure:
                self._failures.found.append(diagnose(failure, write.span))
        return folders

    def _run_all(self, steps: Sequence[Step]) -> None:
        waiting = [step for step in steps if step.block.name not in self._runs]
        while ready := [step for step in waiting if all(name in self._runs for name in step.block.inputs)]:
            waiting = [step for step in waiting if not any(step is each for each in ready)]
            for step, answer in zip(ready, self._runner([(s, self._inputs(s)) for s in ready]), strict=True):
                progress.report(f"{step.block.kind} {step.block.name}", 0)
                try:
                    self._finish(step, answer())
                except UserError as failure:
                    self._failures.found += diagnose_block(failure, step.block)

    def _inputs(self, step: Step) -> dict[str, Result]:
        return {name: self[name] for name in step.block.inputs}

    def _finish(self, step: Step, result: Result) -> None:
        block, name = step.block, step.block.name
        fingerprint, run = self.fingerprints[name], BlockRun.of(block, result, self._reasons[name])
        if file_hashes(block) != fingerprint.parts["files"]:
            raise DataError(f"`{block.source}` changed while it was read", "build again")
        self._results[name] = result
        self.cache.put(
            f"block {name}", run.facts() | {"parts": fingerprint.parts}, lambda out: result.save(out / name)
        )
        if block.kind in _KEPT:
            from .keeping import keep

            self.cache.put(f"kept {name}", {"key": fingerprint.key}, partial(keep, result))
        self._note(run)

    def _restored(self, name: str) -> Result | None:
        if self.cache.get(f"kept {name}") != {"key": self.fingerprints[name].key}:
            return None
        from .keeping import restore

        run = self._runs[name]
        metrics = forms_of(run.block.kind)[run.block.form].metrics(**run.metrics)
        common = {"metrics": metrics, "notes": run.notes, "warnings": run.lints}
        return restore(
            self.cache.files(f"kept {name}"), common | {"scored_on_training": run.scored_on_training}
        )

    def _note(self, run: BlockRun) -> None:
        self._runs[run.block.name] = run
        if self._on_run:
            self._on_run(run)
