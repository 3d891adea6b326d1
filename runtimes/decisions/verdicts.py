"""What a model's rules say at each sample, beside what happened."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from ..arrays import Indices, Mask
from ..models.choices import Choice
from ..models.processes import Decision, ProcessModel
from ..tables.matching import matching_rules
from .enrichment import Enrichment
from .samples import Samples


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
