"""Compares two nets by what can follow what."""

from collections.abc import Iterator
from itertools import combinations, product

from ...runtimes.models.choices import following
from ...runtimes.models.nets import Net


def flow_changes(old: Net, new: Net) -> Iterator[str]:
    found = [f"new activity {name}" for name in new.activities if name not in old.activities]
    found += [f"the activity {name} is gone" for name in old.activities if name not in new.activities]
    before, after = _steps(old), _steps(new)
    found += [_step(a, b, "now") for a, b in after if (a, b) not in before]
    kept = {None, *new.activities}
    found += [_step(a, b, "no longer") for a, b in before if (a, b) not in after and {a, b} <= kept]
    was, now = _side_by_side(old), _side_by_side(new)
    found += [f"{a} and {b} now run in parallel" for a, b in sorted(now - was)]
    found += [f"{a} and {b} no longer run in parallel" for a, b in sorted(was - now) if {a, b} <= kept]
    is_rearranged = (len(old.places), len(old.transitions)) != (len(new.places), len(new.transitions))
    yield from found or ["the same steps are arranged differently"] * is_rearranged


def _step(first: str | None, second: str | None, when: str) -> str:
    if first is None:
        return f"a case can {when} {f'start with {second}' if second else 'be empty'}"
    return f"{second} can {when} follow {first}" if second else f"a case can {when} end after {first}"


def _steps(net: Net) -> dict[tuple[str | None, str | None], None]:
    """None is the start, or the end."""
    origins = [(None, net.initial), *((each.label, each.outputs) for each in net.transitions if each.label)]
    return {(label, after): None for label, places in origins for after in following(net, places)}


def _side_by_side(net: Net) -> set[tuple[str, str]]:
    """The activities with which parallel branches begin."""
    pairs: set[tuple[str, str]] = set()
    for places in (net.initial, *(each.outputs for each in net.transitions)):
        branches = [set(filter(None, following(net, (place,)))) for place in places] if places[1:] else []
        for left, right in combinations(branches, 2):
            pairs |= {(min(pair), max(pair)) for pair in product(left - right, right - left)}
    return pairs
