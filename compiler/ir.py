"""The checked IR: what a spec means, with the places where it says so."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field, SerializeAsAny

from ..runtimes.models.base import Frozen, Options
from ..runtimes.models.expressions import Expression
from .diagnostics import Diagnostic, Span
from .syntax import tree


class Mentioned(Frozen):
    """A column or activity that a block names."""

    what: Literal["column", "activity"]
    name: str
    span: Span


class Dependency(Frozen):
    """Another block, named in an option. See `Reference`."""

    block: str
    argument: str
    many: bool = False
    span: Span


class Block(Frozen):
    kind: str
    name: str
    # "file", "nothing", or the kind of the source block.
    form: str
    # A path from the working directory, or a block's name.
    source: str | None
    options: SerializeAsAny[Options]
    dependencies: tuple[Dependency, ...] = ()
    mentions: tuple[Mentioned, ...] = ()
    span: Span
    source_span: Span
    # Where each value was written, by its path: "holdout", "holdout.share", "ignore.0".
    spans: dict[str, Span] = {}
    # A written or imported table or process, which is known with no data.
    model: Frozen | None = Field(default=None, exclude=True)

    @property
    def source_block(self) -> str | None:
        return None if self.form in ("file", "nothing") else self.source

    @property
    def inputs(self) -> list[str]:
        named = [self.source_block, *(dependency.block for dependency in self.dependencies)]
        return list(dict.fromkeys(name for name in named if name))

    def span_of(self, option: str | None) -> Span:
        """Where the value was written, or else the nearest value that holds it."""
        while option and option not in self.spans:
            option = option.rpartition(".")[0]
        return self.spans.get(option or "", self.span)


class Expectation(Frozen):
    text: str
    condition: Expression
    span: Span


class Export(Frozen):
    block: str
    target: str
    span: Span


class Spec(Frozen):
    # Each block comes after those that it needs.
    blocks: dict[str, Block]
    expectations: tuple[Expectation, ...]
    exports: tuple[Export, ...]


@dataclass(frozen=True)
class Checked:
    """A spec as far as it could be understood."""

    spec: Spec
    diagnostics: list[Diagnostic]
    files: list[Path]
    # For an editor: every block that could be parsed, sound or not, and where each parameter is declared.
    declared: dict[str, tree.Block]
    parameters: dict[str, Span]

    @property
    def has_errors(self) -> bool:
        return any(found.severity == "error" for found in self.diagnostics)
