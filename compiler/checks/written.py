"""What the lowerings of `table { }` and `process { }` share: declarations, and the shape of a line."""

from collections.abc import Mapping
from typing import get_args

from ...runtimes.models.base import Scalar
from ...runtimes.models.cells import ValueType, type_of
from ...runtimes.models.expressions import Constant, Expression
from ...runtimes.models.written.options import Declared, Feed
from ...runtimes.wording import suggest
from ..diagnostics import Code, error
from ..ir import Dependency
from ..syntax import tree
from .conditions import ConditionLowering, lower_constant
from .failures import Failures, each_of
from .options import OptionLowering


class WrittenLowering:
    def __init__(self, options: OptionLowering, *, in_process: bool) -> None:
        self.options, self.spans, self.in_process = options, options.spans, in_process
        self.failures = Failures()

    def entries(self, body: tree.Map, owner: str, known: tuple[str, ...]) -> dict[str, tree.Node]:
        given = self.failures.by_key(body.entries)
        for name, entry in given.items():
            with self.failures:
                if name not in known:
                    message = f"`{owner}` has no option `{name}`"
                    raise error(Code.UNKNOWN_OPTION, entry.key.span, message, suggest(name, known))
        return {name: entry.value for name, entry in given.items() if name in known}

    def expect(self, clause: tree.Clause, owner: str, shapes: Mapping[str, tuple[str, ...]]) -> None:
        """`shapes` has the ways to write each line that may stand here, with `...` for a value."""
        word = clause.word.value
        if word not in shapes:
            hint = suggest(word, shapes) or f"write an option as `{word}: value`"
            raise error(Code.UNKNOWN_OPTION, clause.word.span, f"`{word}` cannot stand in `{owner}`", hint)
        if clause.shape not in shapes[word]:
            ways = " or ".join(f"`{each}`" for each in shapes[word])
            raise error(Code.SYNTAX, clause.head, f"this is not how `{word}` is written", f"write {ways}")

    def condition(self, node: tree.Node, path: str) -> Expression:
        return ConditionLowering(self.spans, path, in_process=self.in_process).lower(node)

    def named(self, node: tree.Node, path: str) -> dict[str, tree.Node]:
        """The entries of a map whose keys are names of the user's own."""
        if not isinstance(node, tree.Map) or node.clauses:
            message = f"expected a map such as `{{ amount: ... }}`, but found {tree.describe(node)}"
            raise error(Code.WRONG_VALUE, node.span, message)
        given = self.failures.by_key(node.entries)
        self.spans.update({f"{path}.{name}": entry.span for name, entry in given.items()})
        return {name: entry.value for name, entry in given.items()}

    def declarations(self, node: tree.Node, path: str) -> dict[str, Declared]:
        given = self.named(node, path)
        return dict(zip(given, each_of(given.values(), declared), strict=True))

    def feed(self, node: tree.Node) -> Feed:
        if not isinstance(node, tree.Name | tree.Metric):
            raise error(
                Code.WRONG_VALUE, node.span, f"expected a table's name, but found {tree.describe(node)}"
            )
        table, output = (node, None) if isinstance(node, tree.Name) else (node.block, node.metric.value)
        dependency = Dependency(block=table.value, argument="tables", many=True, span=table.span)
        self.options.references.append((dependency, ("table",)))
        return Feed(table=table.value, output=output)


def declared(node: tree.Node) -> Declared:
    types: tuple[ValueType, ...] = get_args(ValueType)
    if isinstance(node, tree.Name) and node.value in types:
        return node.value
    if not isinstance(node, tree.List) or not node.items:
        message = f"expected a type or a list of values, but found {tree.describe(node)}"
        hint = suggest(node.value if isinstance(node, tree.Name | tree.Text) else "", types)
        raise error(Code.WRONG_VALUE, node.span, message, hint)
    values: list[Scalar] = []
    for item in node.items:
        constant = lower_constant(item)
        if not isinstance(constant, Constant) or constant.value is None:
            raise error(Code.WRONG_VALUE, item.span, "a list of values holds text, numbers or booleans")
        if values and type_of(constant.value) != type_of(values[0]):
            raise error(Code.TYPE_MISMATCH, item.span, "the values of a list must all have one type")
        if constant.value in values:
            raise error(Code.DUPLICATE, item.span, "this value is listed twice")
        values.append(constant.value)
    return tuple(values)
