"""Finds where a network's prior knowledge contradicts itself."""

from collections.abc import Iterator
from itertools import pairwise

from .findings import Finding
from .graphs import find_cycle
from .names import match_name
from .network_options import NetworkOptions


def knowledge_conflicts(options: NetworkOptions) -> Iterator[Finding]:
    yield from outsiders(list(options.known_columns()), options)
    yield from _required_arcs(options)
    yield from _repeated(options)
    yield from _circles(options)
    if options.score == "bdeu" and not options.prior:
        yield Finding(
            "conflict", "`bdeu` needs a `prior` above 0", "prior", others=(("score", "chosen here"),)
        )


def outsiders(mentions: list[tuple[str, str]], options: NetworkOptions) -> Iterator[Finding]:
    chosen = set(options.chosen)
    where = "variables" if options.variables else "tiers"
    for place, name in mentions if chosen else ():
        if not match_name(name, chosen):
            message = f"`{name}` is not one of the network's variables"
            yield Finding(
                "conflict", message, place, f"add it to `{where}`", ((where, "they are listed here"),)
            )


def _required_arcs(options: NetworkOptions) -> Iterator[Finding]:
    parents: dict[str, dict[str, int]] = {}
    for at, arc in enumerate(options.require):
        parents.setdefault(arc.head, {}).setdefault(arc.tail, at)
    for at, arc in enumerate(options.forbid):
        if (required := parents.get(arc.head, {}).get(arc.tail)) is not None:
            message = f"`{arc.tail} -> {arc.head}` is both required and forbidden"
            yield Finding(
                "conflict", message, f"forbid.{at}", others=((f"require.{required}", "required here"),)
            )
    for head, tails in parents.items():
        if options.max_parents is not None and len(tails) > options.max_parents:
            message = f"`{head}` is required to have more parents than `max_parents` allows"
            place = f"require.{list(tails.values())[options.max_parents]}"
            yield Finding("conflict", message, place, others=(("max_parents", "the limit is set here"),))


def _tier_places(options: NetworkOptions) -> list[tuple[str, str]]:
    return [(place, name) for place, name in options.known_columns() if place.startswith("tiers.")]


def _repeated(options: NetworkOptions) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for place, name in _tier_places(options):
        if first.setdefault(name, place) != place:
            yield Finding(
                "conflict", f"`{name}` is in `tiers` twice", place, others=((first[name], "first here"),)
            )


def _circles(options: NetworkOptions) -> Iterator[Finding]:
    """A number stands for the border after that tier, so that tiers need no arc for each pair."""
    reasons: dict[tuple[str | int, str | int], tuple[str, str]] = {}
    seen: set[str] = set()
    for number, (tier, members) in enumerate(options.tiers.items()):
        for at, name in enumerate(members):
            reason = f"tiers.{tier}.{at}", f"`{name}` is in the tier `{tier}`"
            if name not in seen:
                reasons[number - 1, name] = reasons[name, number] = reason
            seen.add(name)
    written: list[tuple[str | int, str | int]] = []
    for option, arcs in (("before", options.before), ("require", options.require)):
        for at, arc in enumerate(arcs):
            words = "must cause" if option == "require" else "comes before"
            reasons[arc.tail, arc.head] = f"{option}.{at}", f"`{arc.tail}` {words} `{arc.head}`"
            written.append((arc.tail, arc.head))
    while cycle := _cycle(list(reasons)):
        culprit = next(arc for arc in reversed(written) if arc in cycle)
        place, claim = reasons[culprit]
        others = tuple(dict.fromkeys(reasons[arc] for arc in cycle if arc != culprit))
        why = "the rest of the knowledge puts them the other way round" if others else "that is itself"
        yield Finding("conflict" if others else "value", f"{claim}, but {why}", place, others=others)
        del reasons[culprit]


def _cycle(arcs: list[tuple[str | int, str | int]]) -> list[tuple[str | int, str | int]]:
    before: dict[str | int, list[str | int]] = {}
    for tail, head in arcs:
        before.setdefault(head, []).append(tail)
    return list(pairwise(find_cycle(before)))
