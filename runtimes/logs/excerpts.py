"""Brings a few of a log's cases into this process, the same ones however the log is split into parts."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import Indices
from .cases import Cases
from .log import Log, in_case_order

_ENOUGH_TO_JUDGE = 20_000
_ENOUGH_TO_TEST = 1000


def first_cases(cases: Cases) -> Log:
    return _excerpt(cases, np.arange(cases.case_count)[:_ENOUGH_TO_JUDGE])


def spread_cases(cases: Cases) -> Log:
    return _excerpt(cases, np.random.default_rng(0).permutation(cases.case_count)[:_ENOUGH_TO_JUDGE])


def varied_cases(cases: Cases) -> Log:
    """A case of each variant, then the earliest others."""
    is_repeat = np.ones(cases.case_count, np.bool_)
    is_repeat[np.unique(cases.variants.of_case, return_index=True)[1]] = False
    return _excerpt(cases, np.argsort(is_repeat, kind="stable")[:_ENOUGH_TO_TEST])


def _excerpt(cases: Cases, places: Indices) -> Log:
    if len(places) == cases.case_count:
        return cases.whole()
    numbers = np.sort(np.concatenate(cases.map(_numbers)))[places]
    return replace(in_case_order(cases.map(partial(_with_numbers, numbers))), alphabet=None)


def _numbers(part: Log) -> Indices:
    return part.cases["number"].to_numpy()


def _with_numbers(numbers: Indices, part: Log) -> Log:
    return part.select(np.isin(_numbers(part), numbers))
