"""Warns of what is legal but has no effect."""

import re
from collections.abc import Iterator
from typing import cast

from ...runtimes.models.expressions import columns_of
from ..blocks import DATA_KINDS
from ..diagnostics import Code, Diagnostic
from ..ir import Spec
from ..syntax import tree


def unused_blocks(spec: Spec, file: str) -> Iterator[Diagnostic]:
    """A model is of use by itself, and an imported file may hold more than one spec needs."""
    blocks = spec.blocks.values()
    used = {name for block in blocks for name in block.inputs} | {each.block for each in spec.exports}
    used |= {name.partition(".")[0] for each in spec.expectations for name in columns_of(each.condition)}
    ingredients = {*DATA_KINDS, "taxonomy"}
    if any(block.kind == "process" and block.form == "nothing" for block in blocks):
        ingredients.add("table")
    for block in blocks if len(blocks) > 1 else ():
        if block.kind in ingredients and block.name not in used and block.span.file == file:
            hint = "use it in another block, export it, or remove it"
            yield Diagnostic(Code.UNUSED, block.span, f"nothing uses the {block.kind} `{block.name}`", hint)


def unused_parameters(statements: list[tree.Node], file: str) -> Iterator[Diagnostic]:
    params = [each for each in statements if isinstance(each, tree.Param) and each.span.file == file]
    used = {name for statement in statements if params for name in _parameters_in(statement)}
    for param in params:
        if param.name.value not in used:
            message, hint = f"nothing uses the parameter `{param.name.value}`", f"write `${param.name.value}`"
            yield Diagnostic(Code.UNUSED, param.name.span, message, hint)


def _parameters_in(node: object) -> Iterator[str]:
    if isinstance(node, tree.Parameter):
        yield node.name
    elif isinstance(node, tree.Text):
        yield from re.findall(r"\$\{(\w+)\}", node.value)
    elif isinstance(node, tree.Node | tuple):
        parts = vars(node).values() if isinstance(node, tree.Node) else cast(tuple[object, ...], node)
        yield from (name for part in parts for name in _parameters_in(part))
