"""What is wrong with a table or a process, as found with no data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from ..errors import ModelError
from .base import Scalar
from .cells import ValueType
from .conditions import spelled_name, spelled_value

FindingKind = Literal[
    "unknown_input", "type", "value", "conflict", "limit",
    "gap", "overlap", "dead", "unset", "unhandled", "unsound", "endless", "test", "unverified",
]  # fmt: skip


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    message: str
    # The path of the option that it is about, such as "rules.2". Empty for the whole block.
    place: str = ""
    hint: str | None = None
    # Other places that have a part in it, each with a few words.
    others: tuple[tuple[str, str], ...] = ()


class FaultyModelError(ModelError):
    """What was written has no meaning as a table or a process."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(findings[0].message, findings[0].hint, option=findings[0].place)
        self.findings = findings


class Faults:
    """Notes a fault in a `with` block and goes on after it, so that all are reported at once."""

    def __init__(self) -> None:
        self.found: list[Finding] = []

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, failure: BaseException | None, trace: object) -> bool:
        self.found += failure.findings if isinstance(failure, FaultyModelError) else ()
        return isinstance(failure, FaultyModelError)

    def raise_any(self) -> None:
        if self.found:
            raise FaultyModelError(*self.found)


def spelled_inputs(values: Mapping[str, Scalar], types: Mapping[str, ValueType]) -> str:
    """As a `test` line would give them."""
    pairs = (f"{spelled_name(name)}: {spelled_value(value, types[name])}" for name, value in values.items())
    return f"{{ {', '.join(pairs)} }}" if values else "any input"
