"""Runs a plan's steps and exports, going on after an error to report all that it can."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..runtimes import progress
from ..runtimes.errors import UserError
from ..runtimes.results import Result
from .diagnostics import Diagnostic
from .ir import Block, Spec
from .plan import Plan, Step
from .runtime_errors import diagnose, diagnose_block, unknown_names

OnResult = Callable[[Block, Result], None]


@dataclass
class Execution:
    spec: Spec
    plan: Plan
    on_result: OnResult | None = None
    results: dict[str, Result] = field(default_factory=dict[str, Result])
    errors: list[Diagnostic] = field(default_factory=list[Diagnostic])

    def read_data(self) -> None:
        """Runs the blocks that only read data, so that a wrong name is found before anything is mined."""
        self._run(step for step in self.plan.steps if step.block.kind in ("log", "dataset"))
        planned = self.spec.model_copy(
            update={"blocks": {step.block.name: step.block for step in self.plan.steps}}
        )
        self.errors += unknown_names(planned, self.results)

    def run_models(self) -> None:
        self._run(step for step in self.plan.steps if step.block.name not in self.results)

    def write(self, out: Path) -> None:
        for name, result in self.results.items():
            result.save(out / name)
        for write in self.plan.writes:
            progress.report(f"writing {write.folder}", 0)
            try:
                write.run(self.results[write.block], out)
            except UserError as failure:
                self.errors.append(diagnose(failure, write.span))

    def _run(self, steps: Iterable[Step]) -> None:
        for step in steps:
            block = step.block
            if not all(name in self.results for name in block.inputs):
                continue
            progress.report(f"{block.kind} {block.name}", 0)
            try:
                self.results[block.name] = step.run(self.results)
            except UserError as failure:
                self.errors += diagnose_block(failure, block)
                continue
            if self.on_result:
                self.on_result(block, self.results[block.name])
