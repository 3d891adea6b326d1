"""Warns of data from which rules can be learned, but should not be trusted."""

import math
from collections import Counter
from collections.abc import Mapping

import polars as pl

from ..logs import Cases
from ..models.expressions import Expression, columns_of
from ..models.tables import Table
from ..results import Lint
from .tabulation import MIN_AUTOMATED_SAMPLES

# A share must move by this much, and by this many standard errors.
_SHIFT, _ERRORS = 0.1, 4
_NAMED = 3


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


def few_samples(taken: Mapping[str, int]) -> Lint | None:
    """Takes each branch, in words, with its training samples."""
    few = sorted((count, name) for name, count in taken.items() if count < MIN_AUTOMATED_SAMPLES)
    if not few:
        return None
    named = ", ".join(f"{name} ({count})" for count, name in few[:_NAMED])
    more = f" and {len(few) - _NAMED} more" if len(few) > _NAMED else ""
    subject = "a branch has" if len(few) == 1 else f"{len(few)} branches have"
    return Lint(
        "few_samples",
        f"{subject} fewer than {MIN_AUTOMATED_SAMPLES} samples, too few to trust a rule: {named}{more}",
        "no rule that leads to such a branch is automated; more cases would tell more",
    )


def given_away(target: str, table: Table, derived: Mapping[str, Expression]) -> Lint | None:
    """For a dataset: the rules read a column that the target was computed from."""
    sources = [target]
    for name in sources:
        sources += (
            [each for each in columns_of(derived[name]) if each not in sources] if name in derived else []
        )
    read = next((name for name in table.inputs if name.casefold() in map(str.casefold, sources)), None)
    if read is None:
        return None
    message = f"the rules read `{read}`, from which `{target}` is derived"
    return Lint("hindsight", message, "if it is not known beforehand, put it in `ignore`", "target")
