"""Works out the choices that cases made, and which of them break a rule."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..decisions.enrichment import Enrichment
from ..decisions.samples import UNDECIDED, Samples, Visit, take_samples
from ..decisions.verdicts import Verdicts, verdicts_of
from ..models.processes import ProcessModel, permitted
from ..nets.replay import Replay
from .readings import Reader, Readings, TooManyRunsError, is_deterministic


def breaks(verdicts: Verdicts) -> NDArray[np.bool_]:
    choice = verdicts.choice
    is_wrong = [
        [branch not in right for branch in choice.branches]
        for right in (permitted(choice, rule) for rule in verdicts.decision.table.rules)
    ]
    return np.array(is_wrong, np.bool_)[verdicts.rule, verdicts.samples.branch]


@dataclass(frozen=True)
class Judge:
    model: ProcessModel
    enrichment: Enrichment
    replay: Replay
    reader: Reader
    # The blamed cases that have too many runs to look for a kinder one.
    given_up: set[int] = field(default_factory=set[int])

    def verdicts(self) -> list[Verdicts]:
        """On each case's kindest run. All of a case's verdicts at a choice lie together."""
        samples = take_samples(self.enrichment.log, self.model, self.replay)
        samples = samples.select(samples.branch != UNDECIDED)
        verdicts = self._judged(samples)
        blamed = np.bincount(samples.case[_broken(verdicts, len(samples))])
        if not blamed.any() or is_deterministic(self.model.net) or not (kinder := dict(self._kinder(blamed))):
            return verdicts
        stands = np.ones(self.enrichment.log.case_count, np.bool_)
        stands[list(kinder)] = False
        kept = [_selected(each, stands[each.samples.case]) for each in verdicts]
        return [*kept, *self._judged(_samples(kinder))]

    def _judged(self, samples: Samples) -> list[Verdicts]:
        return list(verdicts_of(self.model, samples, self.enrichment))

    def _kinder(self, blamed: NDArray[np.intp]) -> Iterator[tuple[int, list[Visit]]]:
        """The cases that break fewer rules on another run, each with that run's visits."""
        variants, cases = self.replay.variants, np.flatnonzero(blamed)
        variant_of: dict[int, int] = dict(zip(cases.tolist(), variants.of_case[cases].tolist(), strict=True))
        readings: dict[int, Readings] = {}
        for variant in set(variant_of.values()):
            run = variants.traces[variant], variants.finished[variant], self.replay.runs[variant].deviations
            try:
                if found := self.reader.readings(*run):
                    readings[variant] = found
            except TooManyRunsError:
                self.given_up.update(cases[variants.of_case[cases] == variant].tolist())
        visits = {case: readings[each].visits for case, each in variant_of.items() if each in readings}
        samples = _samples(visits)
        flags = iter(_broken(self._judged(samples), len(samples)).tolist())
        best: dict[tuple[int, frozenset[Visit]], list[Visit]] = {}
        for case, possible in visits.items():
            broken = frozenset(compress(possible, [next(flags) for _ in possible]))
            if (key := (variant_of[case], broken)) not in best:
                best[key] = readings[key[0]].kindest(broken)
            if sum(visit in broken for visit in best[key]) < blamed[case]:
                yield case, best[key]


def _broken(verdicts: list[Verdicts], size: int) -> NDArray[np.bool_]:
    broken = np.zeros(size, np.bool_)
    for each in verdicts:
        broken[each.rows] = breaks(each)
    return broken


def _selected(verdicts: Verdicts, keep: NDArray[np.bool_]) -> Verdicts:
    inputs = {name: values.filter(keep) for name, values in verdicts.inputs.items()}
    samples = verdicts.samples.select(keep)
    return replace(
        verdicts, rows=verdicts.rows[keep], samples=samples, inputs=inputs, rule=verdicts.rule[keep]
    )


def _samples(visits: dict[int, list[Visit]]) -> Samples:
    rows = [(case, *visit) for case, each in visits.items() for visit in each]
    case, choice, position, branch = np.array(rows, np.int64).reshape(-1, 4).T
    return Samples(case=case, position=position, choice=choice, branch=branch)
