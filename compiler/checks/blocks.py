"""Resolves blocks' names and sources, lowers their options, and orders them."""

import graphlib
from dataclasses import dataclass, field

from ...runtimes.models.graphs import find_cycle
from ...runtimes.wording import suggest
from ..blocks import KINDS, forms_of
from ..blocks.form import Form
from ..diagnostics import Code, Diagnostic, SpecError, error
from ..ir import Block
from ..syntax import tree
from ..syntax.files import locate
from .failures import Failures
from .options import OptionLowering, refuse_clauses

MAX_NAME_LENGTH = 64


@dataclass
class Blocks:
    declared: dict[str, tree.Block] = field(default_factory=dict[str, tree.Block])
    # Names of statements that could not be parsed. Their uses are not errors as well.
    broken: set[str] = field(default_factory=set[str])
    forms: dict[str, Form] = field(default_factory=dict[str, Form])
    # Blocks without errors in themselves or their inputs, each after those that it needs.
    sound: dict[str, Block] = field(default_factory=dict[str, Block])

    def find(self, name: tree.Name) -> tree.Block:
        if name.value in self.declared and self.declared[name.value].kind.value in KINDS:
            return self.declared[name.value]
        if name.value in self.broken or name.value in self.declared:
            raise SpecError
        message = f"there is no block `{name.value}`"
        raise error(Code.UNKNOWN_BLOCK, name.span, message, suggest(name.value, self.declared))


def resolve_blocks(statements: list[tree.Node], found: list[Diagnostic]) -> Blocks:
    blocks = Blocks(broken={each.name for each in statements if isinstance(each, tree.Broken)})
    failures = Failures(found)
    _declare([each for each in statements if isinstance(each, tree.Block)], blocks, found)
    lowered: dict[str, Block] = {}
    for name, block in blocks.declared.items():
        with failures:
            blocks.forms[name] = _form(block, blocks)
            lowered[name] = _lower(block, blocks)
    for name in _in_order(lowered, found):
        block, form = lowered[name], blocks.forms[name]
        if all(needed in blocks.sound for needed in block.inputs):
            with failures:
                block = form.complete(block, blocks.sound) if form.complete else block
                if form.model:
                    model, faults = form.model(block, blocks.sound)
                    block = block.model_copy(update={"model": model})
                    found += faults
                found += form.verify(block, blocks.sound) if form.verify else ()
                blocks.sound[name] = block
    return blocks


def _declare(written: list[tree.Block], blocks: Blocks, found: list[Diagnostic]) -> None:
    # Names become folders, and some file systems ignore letter case.
    by_folder: dict[str, tree.Block] = {}
    for block in written:
        name = block.name
        first = by_folder.setdefault(name.value.casefold(), block)
        if first is not block:
            message = f"there are two blocks named `{name.value}`"
            hint = None if first.name.value == name.value else "names must differ by more than letter case"
            found.append(
                Diagnostic(Code.DUPLICATE, name.span, message, hint, ((first.name.span, "first here"),))
            )
        if len(name.value) > MAX_NAME_LENGTH:
            message = f"a block's name may have at most {MAX_NAME_LENGTH} characters"
            found.append(Diagnostic(Code.SPEC_LIMIT, name.span, message))
        blocks.declared.setdefault(name.value, block)


def _form(block: tree.Block, blocks: Blocks) -> Form:
    kind = block.kind.value
    if kind not in KINDS:
        hint = suggest(kind, [*KINDS, "param", "import", "expect", "export"])
        raise error(Code.UNKNOWN_KIND, block.kind.span, f"there is no kind of block `{kind}`", hint)
    forms = forms_of(kind)
    match block.source:
        case None:
            source, seen = "nothing", "has no source"
        case tree.Text():
            source, seen = "file", "is made from a file"
        case tree.Name():
            source = blocks.find(block.source).kind.value
            seen = f"is made from the {source} `{block.source.value}`"
        case other:
            source, seen = "", f"is made from {tree.describe(other)}"
    if source not in forms:
        ways = [
            '`from "path"`' if each == "file" else f"`from {each.upper()}`"
            for each in forms
            if each != "nothing"
        ]
        hint = f"write {' or '.join(ways)}"
        raise error(
            Code.WRONG_SOURCE, (block.source or block.name).span, f"`{block.name.value}` {seen}", hint
        )
    return forms[source]


def _lower(block: tree.Block, blocks: Blocks) -> Block:
    form = blocks.forms[block.name.value]
    lowering, failures = OptionLowering(), Failures()
    options = None
    with failures:
        if form.lower:
            options = form.lower(block, lowering)
        else:
            refuse_clauses(block.body)
            options = lowering.record(form.options, block.body.entries, block.kind)
    for dependency, kinds in lowering.references:
        with failures:
            kind = blocks.find(tree.Name(dependency.span, dependency.block)).kind.value
            if kind not in kinds:
                message = f"expected a {' or '.join(kinds)} block, but `{dependency.block}` is a {kind} block"
                raise error(Code.WRONG_VALUE, dependency.span, message)
    failures.raise_any()
    assert options is not None
    source = block.source.value if isinstance(block.source, tree.Name) else None
    return Block(
        kind=block.kind.value,
        name=block.name.value,
        form=form.source,
        source=locate(block.source).as_posix() if isinstance(block.source, tree.Text) else source,
        options=options,
        dependencies=tuple(dependency for dependency, _ in lowering.references),
        mentions=tuple(lowering.mentions),
        span=block.name.span,
        source_span=(block.source or block.name).span,
        spans=lowering.spans,
    )


def _in_order(blocks: dict[str, Block], found: list[Diagnostic]) -> list[str]:
    needs = {name: [each for each in block.inputs if each in blocks] for name, block in blocks.items()}
    while cycle := find_cycle(needs):
        message = f"blocks depend on each other: {' <- '.join(f'`{name}`' for name in reversed(cycle))}"
        found.append(Diagnostic(Code.CYCLE, blocks[cycle[0]].span, message))
        needs[cycle[1]] = [name for name in needs[cycle[1]] if name != cycle[0]]
    return list(graphlib.TopologicalSorter(needs).static_order())
