"""What a runtime needs of a cluster."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Workers(Protocol):
    def map(self, function: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
        """The function's answer for each item, in order.

        The function can be pickled, and may be run twice on an item or be killed half-way. Items and
        answers are small: tables travel through a folder that all workers see.
        """
        ...
