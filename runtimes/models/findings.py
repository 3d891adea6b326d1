"""What is wrong with a model or its options, as found with no data."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ..errors import Collector, ModelError

FindingKind = Literal[
    "unknown_input", "type", "value", "conflict", "cycle", "limit",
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
    """What was written has no meaning as a model."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(findings[0].message, findings[0].hint, option=findings[0].place)
        self.args = self.findings = findings


class Faults(Collector[Finding]):
    error = FaultyModelError


def refuse(findings: Iterable[Finding]) -> None:
    Faults(list(findings)).raise_any()
