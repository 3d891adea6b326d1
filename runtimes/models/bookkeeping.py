"""What a process computes after each task: counts, the predecessor, the prefix, derived variables."""

from dataclasses import dataclass, field

from ..errors import ExportError
from .conditions import spelled_value
from .expression_types import infer
from .expressions import (
    CALENDAR,
    WHOLE_CASE,
    Call,
    Column,
    Constant,
    Expression,
    Type,
    call,
    columns_of,
    rewrite,
    text_argument,
    walk,
)
from .names import unused
from .processes import OUTSIDE, ProcessModel, Variable

# A variable and its new value. Each value is worked out from the state before any update, and the updates
# are ordered so that making them one after another gives the same.
Update = tuple[str, Expression]
_NULL = Constant(value=None)
_TOLERATE_NULL = ("is null", "coalesce", "if", "and", "or")


def count_name(activity: str) -> str:
    return f"count({spelled_value(activity)})"


@dataclass
class Bookkeeping:
    model: ProcessModel
    # The model's variables, and those that remember a `first(...)` or `latest(...)` for a derived one.
    variables: dict[str, Variable] = field(init=False)
    at_start: list[Update] = field(init=False)
    after: dict[str, list[Update]] = field(init=False)

    def __post_init__(self) -> None:
        self.variables = dict(self.model.variables)
        self._memories: dict[Call, str] = {}
        # Each derived variable is the latest value of its expression.
        self._formulas: dict[str, Call] = {}
        for name, variable in self.model.variables.items():
            if variable.source == "derived":
                self._formulas[name] = call("latest", self._checked(name, variable))
        for name, formula in list(self._formulas.items()):
            self._remember_parts(formula.args[0], name)
        starting = [name for name in self._formulas if self.variables[name].at_start]
        self.at_start = [(name, self._formulas[name].args[0]) for name in starting]
        self.after = {activity: self._updates(activity) for activity in self.model.net.activities}

    def _checked(self, name: str, variable: Variable) -> Expression:
        if variable.expression is None:
            raise _refusal(name, "it comes from a private column, or `known` delays it")
        for node in walk(variable.expression):
            if isinstance(node, Call) and node.call in (*CALENDAR, *WHOLE_CASE, "date", "seconds"):
                raise _refusal(name, f"it uses `{node.call}`")
            if isinstance(node, Column) and node.column != "activity":
                used = self.variables.get(node.column)
                if used is None or used.type == "date":
                    raise _refusal(name, f"it uses `{node.column}`")
        return variable.expression

    def _remember_parts(self, expression: Expression, owner: str) -> None:
        """Outer parts come first, since they read the inner ones."""
        for node in walk(expression):
            if (
                isinstance(node, Call)
                and node.call in ("latest", "first")
                and not self._is_plain(node)
                and node not in self._memories
            ):
                name = self._memories[node] = unused(f"{node.call} for {owner}", self.variables)
                types: dict[str, Type] = {key: each.type for key, each in self.variables.items()}
                found = infer(node, {"activity": "text", **types})
                self.variables[name] = Variable(
                    type=found if found in ("number", "boolean") else "text", source="derived"
                )
                self._formulas[name] = node

    def _is_plain(self, node: Call) -> bool:
        """An attribute's variable holds its latest value already."""
        return (
            node.call == "latest"
            and isinstance(node.args[0], Column)
            and node.args[0].column in self.variables
        )

    def _updates(self, activity: str) -> list[Update]:
        updates: list[Update] = []
        # A formula is longer than its parts, so this puts readers before what they read.
        for name, formula in sorted(self._formulas.items(), key=lambda each: -len(list(walk(each[1])))):
            if not self.variables[name].at_start and (
                value := self._remembered(name, formula, activity)
            ) != Column(column=name):
                updates.append((name, value))
        for name, variable in self.variables.items():
            if variable.source == "count" and variable.activity == activity:
                updates.append((name, call("+", Column(column=name), 1)))
            elif variable.source == "predecessor":
                updates.append((name, Constant(value=activity)))
            elif variable.source == "prefix":
                updates.append((name, self._next_prefix(Column(column=name), activity)))
        return updates

    def _next_prefix(self, current: Column, activity: str) -> Expression:
        value: Expression = Constant(value=OUTSIDE)
        for node, (parent, step) in reversed(self.model.prefixes.items()):
            if step == activity:
                value = call("if", call("==", current, parent), node, value)
        return value

    def _remembered(self, name: str, formula: Call, activity: str) -> Expression:
        old, fresh = Column(column=name), self._at_event(formula.args[0], activity)
        if fresh == _NULL:
            return old
        # A variable keeps its value when a task leaves it out, and then the engine cannot tell that it did.
        unsure = [
            each
            for each in columns_of(_outside_look_backs(formula.args[0]))
            if each in self.variables and activity in self.variables[each].not_always_by
        ]
        changing = [each for each in columns_of(fresh) if not self.variables[each].at_start]
        is_alone = changing == unsure[:1] and not any(
            isinstance(each, Call) and each.call in _TOLERATE_NULL for each in walk(fresh)
        )
        if unsure and not is_alone:
            raise _refusal(
                name, f"`{activity}` does not always set `{unsure[0]}`; write `latest({unsure[0]})`"
            )
        return call("coalesce", fresh, old) if formula.call == "latest" else call("coalesce", old, fresh)

    def _at_event(self, expression: Expression, activity: str) -> Expression:
        """The expression's value on an event of the activity. What that does not set is null there."""
        match expression:
            case Column(column="activity"):
                return Constant(value=activity)
            case Column():
                variable = self.variables[expression.column]
                return (
                    expression
                    if activity in variable.set_by or (variable.at_start and not variable.set_by)
                    else _NULL
                )
            case Call(call="count"):
                count = Column(column=count_name(text_argument(expression)))
                return call("+", count, 1) if text_argument(expression) == activity else count
            case Call(call="latest" | "first"):
                return (
                    expression.args[0]
                    if self._is_plain(expression)
                    else self._remembered(self._memories[expression], expression, activity)
                )
            case Call():
                args = [self._at_event(argument, activity) for argument in expression.args]
                return (
                    _NULL
                    if _NULL in args and expression.call not in _TOLERATE_NULL
                    else call(expression.call, *args)
                )
            case Constant():
                return expression


def _outside_look_backs(expression: Expression) -> Expression:
    return rewrite(
        expression,
        lambda node: _NULL if isinstance(node, Call) and node.call in ("latest", "first") else None,
    )


def _refusal(name: str, reason: str) -> ExportError:
    hint = "put it in the `ignore` of the decisions, or add it to the log as a column that tasks supply"
    return ExportError(f"a running case cannot compute the derived variable `{name}`: {reason}", hint)
