"""From syntax trees to the checked IR, reading no data."""

from collections.abc import Mapping
from pathlib import Path

from ..diagnostics import in_order
from ..ir import Checked, Spec
from ..syntax import tree
from ..syntax.files import read_sources
from .blocks import resolve_blocks
from .lints import unused_blocks, unused_parameters
from .outputs import resolve_expectations, resolve_exports
from .parameters import Setting, substitute_parameters


def check_spec(
    path: Path, settings: Mapping[str, Setting] | None = None, unsaved: Mapping[Path, str] | None = None
) -> Checked:
    sources = read_sources(path, unsaved)
    found = sources.errors
    statements = substitute_parameters(sources.statements, settings or {}, found) if sources.files else []
    blocks = resolve_blocks(statements, found)
    spec = Spec(
        blocks=blocks.sound,
        expectations=resolve_expectations(statements, blocks, found),
        exports=resolve_exports(statements, blocks, found),
    )
    if not any(each.severity == "error" for each in found):
        found += [*unused_blocks(spec, str(path)), *unused_parameters(sources.statements, str(path))]
    parameters = {
        each.name.value: each.name.span for each in sources.statements if isinstance(each, tree.Param)
    }
    return Checked(spec, in_order(found), sources.files, blocks.declared, parameters)
