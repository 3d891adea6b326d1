"""Lowers the body of `table NAME { }`."""

from typing import Any

from ...runtimes.models.expressions import Expression
from ...runtimes.models.tables import LISTING
from ...runtimes.models.written.options import WrittenRule, WrittenTable, WrittenTest
from ..diagnostics import Code, error
from ..syntax import tree
from .conditions import lower_constant
from .failures import each_of
from .options import OptionLowering
from .shapes import field_shapes
from .written import WrittenLowering, declared

LINES = {"rule": ("rule ... -> ...",), "otherwise": ("otherwise -> ...",), "test": ("test ... -> ...",)}


def lower_table_body(block: tree.Block, options: OptionLowering) -> WrittenTable:
    lowering = WrittenLowering(options, in_process=False)
    entries = lowering.entries(block.body, "table", ("inputs", "outputs", "hit"))
    values: dict[str, Any] = {"name": block.name.value, "rules": [], "tests": []}
    for name in dict.fromkeys(("inputs", "outputs", *entries)):
        with lowering.failures:
            values[name] = _option(name, entries.get(name), block, lowering)
    for clause in block.body.clauses:
        with lowering.failures:
            _line(clause, values, lowering)
    with lowering.failures:
        if not any(clause.word.value != "test" for clause in block.body.clauses):
            hint = 'add one, as in `rule amount > 50 -> "full"`'
            raise error(Code.MISSING_OPTION, block.name.span, f"`{block.name.value}` has no rule", hint)
    lowering.failures.raise_any()
    return WrittenTable(**values)


def _option(name: str, node: tree.Node | None, block: tree.Block, lowering: WrittenLowering) -> object:
    if node is None or (name == "outputs" and isinstance(node, tree.Map) and not node.entries):
        hint = f"write `{name}: {{ amount: number }}`"
        raise error(Code.MISSING_OPTION, (node or block.kind).span, f"a table needs `{name}`", hint)
    if name == "hit":
        return lowering.options.value(node, field_shapes(WrittenTable.model_fields["hit"]), name)
    if name == "outputs":
        return lowering.declarations(node, name)
    given = lowering.named(node, name)
    types = each_of(
        given.values(), lambda each: lowering.feed(each) if isinstance(each, tree.Metric) else declared(each)
    )
    return dict(zip(given, types, strict=True))


def _line(clause: tree.Clause, values: dict[str, Any], lowering: WrittenLowering) -> None:
    lowering.expect(clause, "table", LINES)
    assert clause.outcome
    if clause.value is None:
        if lowering.spans.setdefault("otherwise", clause.span) != clause.span:
            raise error(Code.DUPLICATE, clause.word.span, "a table has just one `otherwise`")
        values["otherwise"] = _hit(clause.outcome)
        return
    key = f"{clause.word.value}s"
    path = f"{key}.{len(values[key])}"
    lowering.spans[path], lowering.spans[f"{path}.then"] = clause.value.span, clause.outcome.span
    if key == "rules":
        values[key].append(
            WrittenRule(when=lowering.condition(clause.value, path), then=_hit(clause.outcome))
        )
        return
    given = {name: lower_constant(node) for name, node in lowering.named(clause.value, path).items()}
    lists = values.get("hit") in LISTING and isinstance(clause.outcome, tree.List)
    hits = clause.outcome.items if lists and isinstance(clause.outcome, tree.List) else (clause.outcome,)
    values[key].append(WrittenTest(given=given, hits=tuple(map(_hit, hits))))


def _hit(node: tree.Node) -> tuple[Expression, ...]:
    return tuple(
        each_of(node.items if isinstance(node, tree.List) and node.items else (node,), lower_constant)
    )
