"""Reads one DMN decision table. Null keeps the meaning that DMN gives it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from ...notes import remark
from ...wording import counted
from ..base import Scalar
from ..cells import Box, ValueType
from ..regions import meet
from ..tables import AGGREGATES, LISTING, HitPolicy, Outputs, Rule, Table
from ..xml import Element, tag_of
from .dmn_types import Declarations, variable_name
from .elements import UnreadableError, blaming, described, name_of, quoted, refusal, tidy
from .formulas import SUBJECT, Condition, parse_cell, parse_constants
from .meanings import boxes_of, type_of, value_of
from .tokens import Constant

_POLICIES: dict[str, HitPolicy] = {each.upper().replace("_", " "): each for each in get_args(HitPolicy)}
_LOGIC = (
    "literalExpression",
    "context",
    "invocation",
    "relation",
    "list",
    "functionDefinition",
    "conditional",
)
_NAME = re.compile(r"[^\W\d]\w*(?:[ .]\w+)*|`[^`]+`")
# These make an expression of what looks like a name with spaces.
_OPERATORS = re.compile(r"^(?:not|if|return|for|some|every) | (?:and|or|between|instance of) ")


@dataclass
class _Input:
    element: Element
    expression: str
    name: str
    # The decision that gives its value, and the position of that decision's output.
    feed: tuple[Element, int] | None = None
    # The value of a column whose expression is a constant.
    constant: Constant | None = None


class TableReader:
    def __init__(self, decision: Element, required: Sequence[Element], declarations: Declarations) -> None:
        self.decision, self.declarations = decision, declarations
        element = decision.find("{*}decisionTable")
        if element is None:
            logic = next((tag_of(each) for each in decision if tag_of(each) in _LOGIC), None)
            raise refusal(decision, "it has no decision table" + (f", but a `{logic}`" if logic else ""))
        self.element, self.rules = element, element.findall("{*}rule")
        self.inputs = [self._input(each, required) for each in element.iterfind("{*}input")]
        self.outputs = element.findall("{*}output")
        self.sources = list(dict.fromkeys(each.feed[0] for each in self.inputs if each.feed))
        if not self.outputs:
            raise refusal(decision, "its table has no output")
        for rule in self.rules:
            for tag, columns in (("input", self.inputs), ("output", self.outputs)):
                if (cells := len(rule.findall(f"{{*}}{tag}Entry"))) != len(columns):
                    raise refusal(rule, f"it has {counted(cells, 'cell')} for {counted(len(columns), tag)}")

    def table(self, name: str, earlier: Mapping[Element, Table]) -> Table:
        """`earlier` holds the tables of `sources`."""
        hit = self._hit_policy()
        feeds = {each.name: self._feed(each, earlier) for each in self.inputs if each.feed}
        inputs, input_values, boxes = self._conditions({key: found for key, (_, found) in feeds.items()})
        outputs, output_values, results, otherwise = self._results(hit)
        for row in (row for row, box in enumerate(boxes) if box is None):
            remark(f"left out rule {row + 1} of `{name}`, which no input can match")
        notes = ("{*}rule/{*}description", "{*}rule/{*}annotationEntry/{*}text")
        has_notes = any(tidy(each.text) for path in notes for each in self.element.iterfind(path))
        if has_notes and not self.declarations.is_ours:
            remark(f"left out the annotations on the rules of `{name}`")
        is_short = None in boxes
        rules = (
            Rule(when=box, then=then, number=row + 1 if is_short else None)
            for row, (box, then) in enumerate(zip(boxes, results, strict=True))
            if box is not None
        )
        return Table(
            name=name,
            inputs=inputs,
            outputs=outputs,
            rules=tuple(rules),
            hit=hit,
            otherwise=otherwise,
            input_values=input_values,
            output_values=output_values,
            feeds={key: source for key, (source, _) in feeds.items()},
        )

    def _hit_policy(self) -> HitPolicy:
        written = self.element.get("hitPolicy") or "UNIQUE"
        if written == "COLLECT":
            written = self.element.get("aggregation") or written
        if written not in _POLICIES:
            raise refusal(self.decision, f"its hit policy {quoted(written)} is not one of DMN's")
        return _POLICIES[written]

    def _input(self, element: Element, required: Sequence[Element]) -> _Input:
        expression = tidy(element.findtext("{*}inputExpression/{*}text"))
        if not expression:
            raise refusal(element, f"it has no expression, so {described(self.decision)} reads nothing there")
        label = element.get("label") if self.declarations.is_ours else None
        name = expression.strip("`")
        if name in self.declarations.inputs:
            return _Input(element, name, (label and self.declarations.inputs[name].get("label")) or name)
        for source in required:
            if (position := _output_named(name, source)) is not None:
                return _Input(element, name, label or name, feed=(source, position))
        if (constants := parse_constants(expression)) and len(constants) == 1:
            return _Input(element, name, name, constant=constants[0])
        if not _NAME.fullmatch(expression) or (name == expression and _OPERATORS.search(name)):
            reason = f"its expression {quoted(expression)} is not the name of an input or a required decision"
            raise refusal(element, reason, "work the value out beforehand, and give it as an input")
        return _Input(element, name, name)

    def _feed(self, column: _Input, earlier: Mapping[Element, Table]) -> tuple[tuple[str, str], ValueType]:
        assert column.feed
        source, position = earlier[column.feed[0]], column.feed[1]
        if source.hit in LISTING or position < 0:
            raise refusal(column.element, f"it reads all of `{source.name}`, which gives more than one value")
        output = list(source.outputs)[position]
        return (source.name, output), source.outputs[output]

    def _conditions(
        self, fed: dict[str, ValueType]
    ) -> tuple[dict[str, ValueType], dict[str, tuple[Scalar, ...]], list[Box | None]]:
        """The inputs, their listed values, and each rule's box: None if nothing lies in it."""
        types, listed = dict[str, ValueType](), dict[str, tuple[Scalar, ...]]()
        boxes: list[Box | None] = [{} for _ in self.rules]
        entries = [[_text(each) for each in rule.iterfind("{*}inputEntry")] for rule in self.rules]
        for position, column in enumerate(self.inputs):
            texts = [each[position] for each in entries]
            # A text is read once, and the first rule that has it is blamed.
            holders = dict(zip(texts[::-1], self.rules[::-1], strict=True))
            cells: dict[str, Condition] = {}
            for text in dict.fromkeys(texts):
                with blaming(holders[text], f"its cell {quoted(text)} for `{column.name}`"):
                    cells[text] = parse_cell(text, (column.expression, "cellInput"))
            constants = [each.constant for cell in cells.values() for each in cell.comparisons()]
            declared, allowed = self._declared(column)
            value_type = fed.get(column.name) or types.get(column.name) or declared
            value_type = value_type or type_of([*filter(None, [column.constant]), *constants]) or "text"
            asked: dict[str, Box | None] = {}
            for text, cell in cells.items():
                with blaming(holders[text], f"its cell {quoted(text)} for `{column.name}`"):
                    asked[text] = _asked(column, boxes_of(cell, {SUBJECT: value_type}))
            boxes = [
                None if box is None or (more := asked[text]) is None else meet(box, more)
                for box, text in zip(boxes, texts, strict=True)
            ]
            if not column.constant:
                types[column.name] = value_type
                listed |= _listed(column.element, column.name, value_type, allowed)
        return types, listed, boxes

    def _declared(self, column: _Input) -> tuple[ValueType | None, str | None]:
        holder = column.element.find("{*}inputExpression")
        type_ref = None if holder is None else holder.get("typeRef")
        type_ref = type_ref or self.declarations.type_ref_of_input(column.expression)
        declared, allowed = self.declarations.resolve(type_ref, column.element)
        return declared, column.element.findtext("{*}inputValues/{*}text") or allowed

    def _results(
        self, hit: HitPolicy
    ) -> tuple[dict[str, ValueType], dict[str, tuple[Scalar, ...]], list[Outputs], Outputs | None]:
        """The outputs, their listed values, each rule's results, and the default."""
        types, listed = dict[str, ValueType](), dict[str, tuple[Scalar, ...]]()
        entries = [[_text(each) for each in rule.iterfind("{*}outputEntry")] for rule in self.rules]
        # The default comes last.
        results: list[Outputs] = [{} for _ in range(len(self.rules) + 1)]
        for position, column in enumerate(self.outputs):
            name = self._output_name(column)
            if name in types:
                raise refusal(column, "another output has the same name")
            texts = [
                *(each[position] for each in entries),
                column.findtext("{*}defaultOutputEntry/{*}text", ""),
            ]
            type_ref = (
                None if self.declarations.names_whole_result(column.get("typeRef")) else column.get("typeRef")
            )
            declared, allowed = self.declarations.resolve(type_ref, column)
            constants = (each for text in dict.fromkeys(texts) for each in parse_constants(text) or ())
            value_type = types[name] = declared or type_of(constants) or "text"
            for then, text, holder in zip(results, texts, (*self.rules, column), strict=True):
                with blaming(holder, f"its result {quoted(text)} for `{name}`"):
                    then[name] = 1 if hit == "count" and holder is not column else _result(text, value_type)
            listed |= _listed(column, name, value_type, column.findtext("{*}outputValues/{*}text") or allowed)
        default = results.pop()
        otherwise = default if any(each is not None for each in default.values()) else None
        self._require_suitable(hit, list(types.values()), bool(listed), bool(otherwise))
        return (
            (dict.fromkeys(types, "number"), {}, results, None)
            if hit == "count"
            else (types, listed, results, otherwise)
        )

    def _output_name(self, column: Element) -> str:
        own = column.get("label") if self.declarations.is_ours else None
        if name := own or name_of(column):
            return name
        if len(self.outputs) > 1:
            raise refusal(column, "it has no name, and is not the table's only output")
        return variable_name(self.decision)

    def _require_suitable(
        self, hit: HitPolicy, types: list[ValueType], is_listed: bool, has_default: bool
    ) -> None:
        if hit in AGGREGATES and len(types) > 1:
            raise refusal(self.decision, f"the hit policy `{hit}` needs a table with one output")
        if hit in AGGREGATES and hit != "count" and types[0] not in ("number", *["date"] * (hit != "sum")):
            raise refusal(self.decision, f"the hit policy `{hit}` cannot take an output of type {types[0]}")
        if hit == "count" and has_default:
            raise refusal(self.decision, "it counts its hits, and also has a default output")
        if hit in ("priority", "output_order") and not is_listed:
            remark(
                f"{described(self.decision)} lists no output values to rank by, so its rules rank in order"
            )


def _output_named(name: str, decision: Element) -> int | None:
    """The position of the output that an expression reads, or -1 if it reads several at once.

    DMN reads a result by the decision's name, Camunda 8 by its id, and Camunda 7 by the output's name.
    """
    outputs = [tidy(each.get("name")) for each in decision.iterfind("{*}decisionTable/{*}output")]
    owners = [variable_name(decision), name_of(decision), decision.get("id", "")]
    for position, output in enumerate(outputs):
        if output and name in (output, *(f"{owner}.{output}" for owner in owners)):
            return position
    return (-1 if len(outputs) > 1 else 0) if name in owners else None


def _text(entry: Element) -> str:
    return entry.findtext("{*}text", "")


def _asked(column: _Input, boxes: list[Box]) -> Box | None:
    """A cell reads one input, so its boxes are joined into one."""
    if not boxes or SUBJECT not in boxes[0] or {} in boxes:
        return {} if boxes else None
    if column.constant:
        return {} if boxes[0][SUBJECT].accepts(column.constant.value) else None
    return {column.name: boxes[0][SUBJECT]}


def _result(text: str, value_type: ValueType) -> Scalar:
    constants = [] if text.strip() == "-" else parse_constants(text)
    if constants is None or len(constants) > 1:
        raise UnreadableError("is not a constant")
    return value_of(constants[0], value_type) if constants else None


def _listed(
    column: Element, name: str, value_type: ValueType, text: str | None
) -> dict[str, tuple[Scalar, ...]]:
    constants = parse_constants(text or "")
    if constants is None and tidy(text) != "-":
        remark(f"`{name}` may have any value: {quoted(text or '')} is not a list of values")
    with blaming(column, "its list of values"):
        values = [value_of(each, value_type) for each in constants or () if each.type]
    return {name: tuple(dict.fromkeys(values))} if values else {}
