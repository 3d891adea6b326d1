"""The plan: a list of calls of public functions. `build` makes them, and `pipeline.py` spells them out."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..runtimes.models.base import Options
from ..runtimes.models.expressions import columns_of
from ..runtimes.models.graphs import reachable
from ..runtimes.results import Result
from ..runtimes.wording import suggest
from .blocks import forms_of
from .diagnostics import Code, Span, error
from .ir import Block, Expectation, Spec


@dataclass(frozen=True)
class Step:
    """`function(source, options, **arguments)` gives the block's result."""

    block: Block
    function: str
    # Keyword arguments: each is a block's name, or several names for a dict of results.
    arguments: dict[str, str | tuple[str, ...]]

    @property
    def options(self) -> Options:
        return self.block.options

    def run(self, results: Mapping[str, Result]) -> Result:
        source = self.block.source
        sources = [] if source is None else [results[source] if self.block.source_block else source]
        arguments = {
            keyword: results[names] if isinstance(names, str) else {name: results[name] for name in names}
            for keyword, names in self.arguments.items()
        }
        return pkgutil.resolve_name(self.function)(*sources, self.options, **arguments)


@dataclass(frozen=True)
class Write:
    """`function(result, block, OUT / folder)` writes an export."""

    block: str
    function: str
    folder: str
    span: Span

    def run(self, result: Result, out: Path) -> None:
        pkgutil.resolve_name(self.function)(result, self.block, out / self.folder)


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    writes: tuple[Write, ...]
    expectations: tuple[Expectation, ...]


def make_plan(spec: Spec, only: tuple[str, ...] = ()) -> Plan:
    """With `only`, the plan has just those blocks and what they need."""
    wanted = _with_inputs(spec, only) if only else set(spec.blocks)
    writes: dict[tuple[str, str], Write] = {}
    for export in (each for each in spec.exports if each.block in wanted):
        block = spec.blocks[export.block]
        target = forms_of(block.kind)[block.form].targets[export.target]
        for function, folder in (
            (target.function, f"{block.name}/{export.target}"),
            (target.beside, block.name),
        ):
            if function:
                writes.setdefault((function, folder), Write(block.name, function, folder, export.span))
    return Plan(
        tuple(_step(block) for name, block in spec.blocks.items() if name in wanted),
        tuple(writes.values()),
        tuple(
            expectation
            for expectation in spec.expectations
            if all(metric.partition(".")[0] in wanted for metric in columns_of(expectation.condition))
        ),
    )


def _step(block: Block) -> Step:
    arguments: dict[str, str | tuple[str, ...]] = {}
    for needed in block.dependencies:
        names = (each.block for each in block.dependencies if each.argument == needed.argument)
        arguments[needed.argument] = tuple(dict.fromkeys(names)) if needed.many else needed.block
    return Step(block, forms_of(block.kind)[block.form].function, arguments)


def _with_inputs(spec: Spec, names: tuple[str, ...]) -> set[str]:
    for name in names:
        if name not in spec.blocks:
            raise error(
                Code.UNKNOWN_BLOCK, None, f"`--only {name}` names no block", suggest(name, spec.blocks)
            )
    return set(reachable(names, lambda name: spec.blocks[name].inputs))
