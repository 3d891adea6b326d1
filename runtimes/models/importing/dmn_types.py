"""What a DMN file declares beside its tables: inputs, and types of its own."""

from ..cells import ValueType
from ..xml import Element
from .elements import name_of, refusal, tidy

_TYPES: dict[str, ValueType] = {
    **dict.fromkeys(("number", "integer", "int", "long", "double", "decimal", "float"), "number"),
    **dict.fromkeys(("date", "datetime", "date and time"), "date"),
    "string": "text",
    "boolean": "boolean",
}
_UNTYPED = ("", "any", "<undefined>", "undefined")


def variable_name(element: Element) -> str:
    """What expressions call a decision's result, or an input."""
    variable = element.find("{*}variable")
    return (
        (name_of(variable) if variable is not None else "") or name_of(element) or element.get("id", "result")
    )


class Declarations:
    def __init__(self, root: Element) -> None:
        # Our own export gives everything a name that engines can read, and keeps the real one as its label.
        self.is_ours = root.get("namespace", "").startswith("urn:caseloom:")
        self.inputs = {variable_name(each): each for each in root.iterfind("{*}inputData")}
        self._items = {name_of(each): each for each in root.iterfind("{*}itemDefinition")}

    def type_ref_of_input(self, name: str) -> str | None:
        variable = self.inputs[name].find("{*}variable") if name in self.inputs else None
        return None if variable is None else variable.get("typeRef")

    def resolve(self, type_ref: str | None, column: Element) -> tuple[ValueType | None, str | None]:
        """The type, if one is declared, and the text that lists its allowed values."""
        allowed: str | None = None
        seen: set[str] = set()
        while (name := _local(type_ref)) in self._items and name not in seen:
            seen.add(name)
            item = self._items[name]
            if item.get("isCollection") == "true" or item.find("{*}itemComponent") is not None:
                raise refusal(column, f"its type `{name}` holds more than one value")
            allowed = allowed or item.findtext("{*}allowedValues/{*}text")
            allowed = allowed or item.findtext("{*}typeConstraint/{*}text")
            type_ref = item.findtext("{*}typeRef")
        if name.lower() not in (*_TYPES, *_UNTYPED):
            raise refusal(column, f"its type `{name}` is not a number, a boolean, text or a date")
        return _TYPES.get(name.lower()), allowed

    def names_whole_result(self, type_ref: str | None) -> bool:
        """Some tools give a table's only output the type of the list that the decision returns."""
        item = self._items.get(_local(type_ref))
        return item is not None and item.get("isCollection") == "true"


def _local(type_ref: str | None) -> str:
    """DMN 1.1 puts a namespace's prefix before a type."""
    return tidy(type_ref).rpartition(":")[2]
