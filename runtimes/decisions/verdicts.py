"""What a model's rules say at each sample, beside what happened."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..logs.states import Indices
from ..models.base import Scalar
from ..models.choices import Choice
from ..models.processes import Decision, ProcessModel
from .binning import Mask
from .enrichment import Enrichment
from .matching import matching_rules
from .samples import Samples

NO_ADVICE = -2


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For the samples at one choice."""

    choice: Choice
    decision: Decision
    # Their places among all samples.
    rows: Indices
    samples: Samples
    inputs: dict[str, pl.Series]
    # Each sample's rule, by its place in `decision.table`.
    rule: Indices

    @property
    def predicted(self) -> Indices:
        """`NO_ADVICE` under a written rule that leaves the choice to a person."""
        branches: dict[Scalar, int] = {name: number for number, name in enumerate(self.choice.branches)}
        advice = [branches.get(rule.then["next"], NO_ADVICE) for rule in self.decision.table.rules]
        return np.array(advice, np.int64)[self.rule]

    @property
    def automated(self) -> Mask:
        return np.array([rule.then["automated"] for rule in self.decision.table.rules], np.bool_)[self.rule]


def verdicts_of(model: ProcessModel, samples: Samples, enrichment: Enrichment) -> Iterator[Verdicts]:
    for number, choice in enumerate(model.choices):
        if decision := model.decisions.get(choice.id):
            here = samples.choice == number
            own = samples.select(here)
            inputs = enrichment.at(own.case, own.position, decision.table.inputs)
            yield Verdicts(
                choice,
                decision,
                np.flatnonzero(here),
                own,
                inputs,
                matching_rules(decision.table, inputs, len(own)),
            )
