"""What decoding needs from a model of the next activity."""

from typing import Protocol

from ..arrays import Indices
from .arrays import Singles
from .features import Features


class Walk(Protocol):
    """Cases at some point of their future, a row each."""

    @property
    def probabilities(self) -> Singles:
        """Of each activity, and then of the end."""
        ...

    @property
    def waits(self) -> Singles | None:
        """The days until the next event, if the model predicts them."""
        ...

    def after(self, parents: Indices, activities: Indices) -> "Walk":
        """A row for each parent, once it has done its activity."""
        ...


class Walker(Protocol):
    def start(self, features: Features, rows: Indices) -> Walk: ...
