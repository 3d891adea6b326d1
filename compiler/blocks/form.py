"""Everything that the compiler knows about one way to write a block."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...runtimes.models.base import Frozen, Metrics, Options
from ..diagnostics import Diagnostic
from ..ir import Block

if TYPE_CHECKING:
    from ..checks.options import OptionLowering
    from ..syntax import tree


@dataclass(frozen=True)
class Target:
    """`function(result, block_name, folder)` writes the files. `beside` writes in the block's own folder."""

    function: str
    description: str
    beside: str | None = None
    # Raises `ExportError` for options whose result the target will not take, so that `check` can say so.
    require: Callable[[Any], None] | None = None


@dataclass(frozen=True)
class Form:
    # What follows `from`: "file", "nothing", or a kind of block.
    source: str
    options: type[Options]
    metrics: type[Metrics]
    # "module:name" of `function(source, options, **other_blocks)`, which returns a `Result`.
    function: str
    targets: Mapping[str, Target] = field(default_factory=dict[str, Target])
    # Reads a body that is more than options, such as a table's rules.
    lower: "Callable[[tree.Block, OptionLowering], Options] | None" = None
    # Fills in options that follow from the blocks before this one.
    complete: Callable[[Block, Mapping[str, Block]], Block] | None = None
    # Makes the table or process that is known with no data, and finds what is wrong with it.
    model: Callable[[Block, Mapping[str, Block]], tuple[Frozen, Iterable[Diagnostic]]] | None = None
    # Finds what no single option shows, with no data.
    verify: Callable[[Block, Mapping[str, Block]], Iterable[Diagnostic]] | None = None
