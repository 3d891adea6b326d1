"""The training cases, of which a part is kept aside to stop, choose and blend on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import NOWHERE, Indices, Mask
from ..logs.holdout import shuffled_ranks
from .features import Features
from .outcomes import Outcomes

_VALIDATION_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Lessons:
    outcomes: Outcomes
    seed: int

    @property
    def features(self) -> Features:
        return self.outcomes.features

    @property
    def classes(self) -> int:
        """The activities and the end."""
        return self.features.vocabulary.end + 1

    @cached_property
    def rows(self) -> Indices:
        """The events of which it is known what came next."""
        return np.flatnonzero(self.outcomes.next != NOWHERE)

    @cached_property
    def validating(self) -> Mask:
        states = self.features.states
        ids = states.log.cases["case"]
        return (shuffled_ranks(ids, self.seed) < np.ceil(len(ids) * _VALIDATION_SHARE))[states.case]

    def split(self, rows: Indices) -> tuple[Indices, Indices]:
        """The places in `rows` to fit on and to validate on. If either part is empty, both are all."""
        aside = self.validating[rows]
        if aside.all() or not aside.any():
            return np.arange(len(rows)), np.arange(len(rows))
        return np.flatnonzero(~aside), np.flatnonzero(aside)

    @cached_property
    def fit_rows(self) -> Indices:
        return self.rows[self.split(self.rows)[0]]

    @cached_property
    def validation_rows(self) -> Indices:
        return self.rows[self.split(self.rows)[1]]
