"""The inductive miner, with Leemans' filter for infrequent behaviour."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..models.trees import Tree, block
from .cuts import Cut, find_cut
from .follows import EDGE, Graph, Pair, Traces

# Trying each activity as one that runs beside the rest costs a pass over the traces for each.
_MAX_TRIED_APART = 30
# Deeper than this, a block is left as a flower: any of its activities in any order.
_MAX_DEPTH = 100


@dataclass(frozen=True)
class InductiveMiner:
    activities: Sequence[str]
    noise: float
    overlaps: frozenset[Pair] = frozenset()

    def mine(self, traces: Traces, depth: int = 0) -> Tree:
        busy = {trace: count for trace, count in traces.items() if trace}
        if not busy:
            return None
        tree = self._mine_busy(busy, depth + 1)
        return block("choice", tree, None) if traces.get("", 0) > self.noise * sum(traces.values()) else tree

    def _mine_busy(self, traces: Traces, depth: int) -> Tree:
        graph = Graph.of(traces).with_overlaps(self.overlaps)
        if len(graph.activities) == 1:
            name = self.activities[ord(graph.activities[0])]
            repeats = sum(count for trace, count in traces.items() if len(trace) > 1)
            return block("loop", name, None) if repeats > self.noise * sum(traces.values()) else name
        if depth > _MAX_DEPTH:
            return self._flower(graph)
        cut = find_cut(graph, traces)
        if not cut and self.noise:
            cut = find_cut(graph.without_noise(self.noise), traces)
        if cut := cut or _one_apart(graph, traces):
            return block(cut[0], *(self.mine(part, depth) for part in self._split(cut, traces) if part))
        for ends in ("".join(graph.ends), "".join(graph.activities)):
            restart = re.compile(f"(?<={_any_of(ends)})(?={_any_of(graph.starts)})")
            rounds = _tally((part, count) for trace, count in traces.items() for part in restart.split(trace))
            if rounds != traces:
                return block("loop", self.mine(rounds, depth), None)
        return self._flower(graph)

    def _flower(self, graph: Graph) -> Tree:
        return block(
            "loop", block("choice", *(self.activities[ord(name)] for name in graph.activities)), None
        )

    def _split(self, cut: Cut, traces: Traces) -> list[Traces]:
        operator, groups = cut
        if operator == "choice":
            return _split_choice(groups, traces)
        if operator == "loop":
            return _split_loop(groups, traces)
        if operator == "sequence":
            groups = _skipped_together(groups, traces, self.noise)
        return _project_each(traces, groups)


def _tally(weighted: Iterable[tuple[str, int]]) -> Traces:
    totals: Traces = {}
    for trace, count in weighted:
        totals[trace] = totals.get(trace, 0) + count
    return totals


def _any_of(activities: Iterable[str]) -> str:
    return f"[{''.join(map(re.escape, activities))}]"


def _without(traces: Traces, activities: str) -> Traces:
    others = re.compile(f"{_any_of(activities)}+")
    return _tally(zip(others.sub("", EDGE.join(traces)).split(EDGE), traces.values(), strict=True))


def _project_each(traces: Traces, groups: list[str]) -> list[Traces]:
    """Half by half, so that a long sequence does not take a pass over all traces for each of its parts."""
    if len(groups) == 1:
        return [traces]
    halves = groups[: len(groups) // 2], groups[len(groups) // 2 :]
    return [
        part
        for own, other in (halves, halves[::-1])
        for part in _project_each(_without(traces, "".join(other)), own)
    ]


def _split_choice(groups: list[str], traces: Traces) -> list[Traces]:
    parts: list[Traces] = [{} for _ in groups]
    number_of = {name: number for number, group in enumerate(groups) for name in group}
    for trace, count in traces.items():
        parts[Counter(map(number_of.__getitem__, trace)).most_common(1)[0][0]][trace] = count
    everything = "".join(groups)
    return [
        _without(part, everything.replace(group, "")) if part else part
        for part, group in zip(parts, groups, strict=True)
    ]


def _split_loop(groups: list[str], traces: Traces) -> list[Traces]:
    redos = [re.compile(f"{_any_of(group)}+") for group in groups[1:]]
    any_redo = re.compile("|".join(redo.pattern for redo in redos))
    body = _tally((part, count) for trace, count in traces.items() for part in any_redo.split(trace))
    return [
        body,
        *(
            _tally((part, count) for trace, count in traces.items() for part in redo.findall(trace))
            for redo in redos
        ),
    ]


def _skipped_together(groups: list[str], traces: Traces, noise: float) -> list[str]:
    """Joins an optional part with the neighbours that occur only with it, so that one skip covers them."""
    number_of = {name: number for number, group in enumerate(groups) for name in group}
    presence = Counter[frozenset[int]]()
    for trace, count in traces.items():
        presence[frozenset(number_of[name] for name in set(trace))] += count
    cases = [
        sum(count for parts, count in presence.items() if number in parts) for number in range(len(groups))
    ]
    leader = list(range(len(groups)))
    free = set(leader)
    for pivot in sorted(free, key=lambda number: -cases[number]):
        if pivot not in free or presence.total() - cases[pivot] <= noise * presence.total():
            continue
        free.remove(pivot)
        for step in (-1, 1):
            other = pivot + step
            while other in free:
                alone = sum(
                    count for parts, count in presence.items() if other in parts and pivot not in parts
                )
                if alone > noise * cases[other]:
                    break
                leader[other] = pivot
                free.remove(other)
                other += step
    joined = [
        "".join(group for group, own in zip(groups, leader, strict=True) if own == pivot)
        for pivot in sorted(set(leader))
    ]
    return joined if len(joined) > 1 else groups


def _one_apart(graph: Graph, traces: Traces) -> Cut | None:
    """An activity runs beside the rest if every trace has it once, or if the rest then has a cut."""
    everything = "".join(graph.activities)
    for name in everything:
        if all(trace.count(name) == 1 for trace in traces):
            return "parallel", [name, everything.replace(name, "")]
    for name in everything if 2 < len(everything) <= _MAX_TRIED_APART else "":
        rest = _tally((trace.replace(name, ""), count) for trace, count in traces.items())
        if find_cut(Graph.of(rest), rest):
            return "parallel", [name, everything.replace(name, "")]
    return None
