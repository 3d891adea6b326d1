"""What a runtime needs of a cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar, cast

from .errors import UserError
from .notes import collected, remark

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class ClusterError(UserError):
    """The cluster cannot be reached, or cannot do the work."""


class Workers(Protocol):
    def map(self, function: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
        """The function's answer for each item, in order. If several items fail, the first one's error.

        The function can be pickled, and may be run twice on an item or be killed half-way. Items and
        answers are small: tables travel through a folder that all workers see.
        """
        ...


@dataclass(frozen=True)
class Outcome(Generic[Answer]):
    """How a call went in another process."""

    answer: Answer | None
    remarks: list[str]
    # An error's class and attributes: pickle cannot rebuild an exception that has its own constructor.
    failure: tuple[type[UserError], dict[str, Any]] | None = None

    def result(self) -> Answer:
        """Makes the call's remarks here, and gives its answer or raises its `UserError`."""
        for text in self.remarks:
            remark(text)
        if self.failure:
            kind, attributes = self.failure
            error = kind.__new__(kind, attributes["message"])
            vars(error).update(attributes)
            raise error
        return cast(Answer, self.answer)


def attempt(function: Callable[[Item], Answer], item: Item) -> Outcome[Answer]:
    with collected() as remarks:
        try:
            return Outcome(function(item), remarks)
        except UserError as error:
            return Outcome(None, remarks, (type(error), vars(error)))
