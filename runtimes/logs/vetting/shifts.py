"""Warns when held-out data turns out differently from the training data."""

import math
from collections import Counter

import polars as pl

from ...results import Lint
from ..cases import Cases

# A share must move by this much, and by this many standard errors.
_SHIFT, _ERRORS = 0.1, 4


def different_endings(log: Cases) -> Lint | None:
    def endings(cases: Cases) -> Counter[str]:
        variants, found = cases.variants, Counter[str]()
        for trace, finished, count in zip(variants.traces, variants.finished, variants.counts, strict=True):
            if finished:
                found[variants.activities[ord(trace[-1])]] += count
        return found

    return _shift(endings(log.training), endings(log.scoring), "cases end with")


def shifted_shares(training: pl.Series, scoring: pl.Series, subject: str) -> Lint | None:
    before, after = (Counter(dict(each.alias("value").value_counts().rows())) for each in (training, scoring))
    return _shift(before, after, subject)


def _shift(training: Counter[str], held_out: Counter[str], subject: str) -> Lint | None:
    sizes = training.total(), held_out.total()
    shifts: list[tuple[float, str, float, float]] = []
    for name in training | held_out if all(sizes) else ():
        before, after = training[name] / sizes[0], held_out[name] / sizes[1]
        pooled = (training[name] + held_out[name]) / sum(sizes)
        error = math.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
        if abs(after - before) >= max(_SHIFT, _ERRORS * error):
            shifts.append((-round(abs(after - before), 9), name, before, after))
    if not shifts:
        return None
    _, name, before, after = min(shifts)
    return Lint(
        "holdout",
        f"{after:.0%} of the held-out {subject} `{name}`, against {before:.0%} in training",
        "the data changed, or late cases were cut short; compare with `holdout: random(20%)`",
    )
