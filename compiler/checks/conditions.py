"""Lowers a rule's condition to its normal form: `and`, `or` and `not` over tests of one name."""

from ...runtimes.models.expressions import MIRRORED, Call, Column, Constant, Expression, Scope, call
from ..diagnostics import Code, Span, SpecError, error
from ..syntax import tree
from .expressions import WORDS, lower_expression, refuse_null
from .failures import each_of


def lower_constant(node: tree.Node) -> Expression:
    match node:
        case tree.Text() | tree.Number():
            return Constant(value=node.value)
        case tree.Name(quoted=False) if node.value in WORDS:
            return Constant(value=WORDS[node.value])
        case tree.Call(name=tree.Name(value="date")):
            return lower_expression(node, Scope("row"), [])
        case _:
            hint = f'write "{node.value}"' if isinstance(node, tree.Name) else None
            raise error(
                Code.WRONG_VALUE, node.span, f"expected a constant, but found {tree.describe(node)}", hint
            )


class ConditionLowering:
    """Notes where each name is first tested, as `spans["PATH.NAME"]`."""

    def __init__(self, spans: dict[str, Span], path: str, *, in_process: bool) -> None:
        self.spans, self.path, self.in_process = spans, path, in_process

    def lower(self, node: tree.Node) -> Expression:
        match node:
            case tree.Operation(operator="and" | "or" | "not"):
                return Call(call=node.operator, args=tuple(each_of(node.operands, self.lower)))
            case tree.Name(quoted=False, value="true" | "false"):
                return lower_constant(node)
            case tree.Name():
                return self._test("==", node, [tree.Name(node.span, "true")], node)
            case tree.Call(name=tree.Name(value="so_far")) if self.in_process:
                return call("so_far", *map(_activity, node.arguments))
            case tree.Operation(operator="is null", operands=(subject,)):
                return self._test("is null", subject, [], node)
            case tree.Operation(operator="in", operands=(subject, tree.List(items=items))) if items:
                return self._test("in", subject, list(items), node)
            case tree.Operation(operands=(left, right)) if node.operator in MIRRORED:
                if self._is_subject(left):
                    return self._test(node.operator, left, [right], node)
                return self._test(MIRRORED[node.operator], right, [left], node)
            case _:
                raise _too_rich(node)

    def _test(self, operator: str, subject: tree.Node, values: list[tree.Node], whole: tree.Node) -> Call:
        refuse_null(values)
        if not self._is_subject(subject) or any(isinstance(each, tree.Operation) for each in values):
            raise _too_rich(whole)
        if other := next((each for each in values if self._is_subject(each)), None):
            hint = "compare with a constant, and put text in quotes"
            raise error(Code.WRONG_CONDITION, other.span, "a rule cannot compare two inputs", hint)
        if isinstance(subject, tree.Call):
            name: Expression = call("count", _activity(subject.arguments[0]))
        else:
            assert isinstance(subject, tree.Name)
            name = Column(column=subject.value)
            self.spans.setdefault(f"{self.path}.{subject.value}", whole.span)
        test = Call(call=operator.replace("!", "="), args=(name, *map(lower_constant, values)))
        return call("not", test) if operator == "!=" else test

    def _is_subject(self, node: tree.Node) -> bool:
        if isinstance(node, tree.Call):
            return self.in_process and node.name.value == "count" and len(node.arguments) == 1
        return isinstance(node, tree.Name) and (node.quoted or node.value not in WORDS)


def _activity(node: tree.Node) -> str:
    if not isinstance(node, tree.Text):
        raise error(
            Code.WRONG_VALUE, node.span, f"expected a task's name in quotes, but found {tree.describe(node)}"
        )
    return node.value


def _too_rich(node: tree.Node) -> SpecError:
    hint = "a rule tests one input against constants, as in `amount > 50`; supply anything else as an input"
    return error(Code.WRONG_CONDITION, node.span, "this cannot be part of a rule's condition", hint)
