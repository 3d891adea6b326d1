"""Finds the most stable concepts without building the lattice.

The concepts with a delta of at least some level are closed under intersection of intents (Boley, Horvath and
Wrobel's strongly closed sets), so each is reached from a larger one: take a child, and narrow it for as long
as some pattern loses fewer cases than the level. Sweeps at falling levels go on until there are enough.
"""

import heapq
import math
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats
from ..models.pattern_options import ConceptOptions
from ..progress import report
from .closing import narrowed
from .concepts import Concepts, Pattern, PatternList
from .contexts import FrequentContext
from .intents import maximal_patterns, spell, written_out
from .limits import EXHAUSTED, Budget
from .sets import Ints, Items, Sets, maximal
from .stability import LOW, NEGLIGIBLE, bounds, needs_refining, refined, witnesses
from .traces import Traces
from .walk import walk

_NONE = np.zeros(0, np.uint32)
# What describing a concept costs in Python.
_DESCRIBING_STEPS = 300_000


@dataclass(eq=False)
class _Found:
    members: Items
    support: int
    delta: int
    described: tuple[list[Pattern], Floats] | None = None


@dataclass(eq=False)
class Search:
    traces: Traces
    options: ConceptOptions
    min_support: int
    budget: Budget
    found: list[_Found] = field(default_factory=list[_Found])
    judged: set[int] = field(default_factory=set[int])
    # The delta and support of the best `top` concepts so far, as a heap.
    best: list[tuple[int, int]] = field(default_factory=list[tuple[int, int]])
    context: FrequentContext | None = None

    def run(self) -> Concepts:
        """The concepts that pass the thresholds: the best `top`, and any that tie with the last of them."""
        lowest = max(math.ceil(-math.log2(1 - self.options.min_stability) - 1e-9), 1)
        top = self.options.top
        # Any first level gives the same result. This one is usually a little too high, which costs least.
        level = lowest if top == "all" else max(int(self.traces.weights.sum() / (6 * top**0.5)), lowest)
        tabulates = True
        while True:
            floor = max(level, self.min_support)
            self.context = FrequentContext.if_small(self.traces, floor, self.budget) if tabulates else None
            tabulates = self.context is not None
            steps_before = self.budget.steps
            self._sweep(level)
            if top == "all" or level == lowest or len(self.best) == top:
                break
            shortfall = top / max(len(self.best), 1)
            # Work grows about as the count does, so this guess at the next sweep is on the low side.
            self.budget.foresee(int((steps_before - self.budget.steps) * min(shortfall**0.5, 4)))
            # Counts tend to rise a little faster than the level falls.
            level = max(min(int(level / min(1.15 * shortfall**0.75, 4)), level - 1), lowest)
        kept = [each for each in self.found if each.delta >= self._needed(each.support, lowest)]
        if top == "all" and not self.min_support:
            kept.append(_Found(_NONE, 0, 0, ([], np.ones(3))))
        described = [self._described(each) for each in kept]
        numbers: dict[Pattern, int] = {}
        intents = [[numbers.setdefault(each, len(numbers)) for each in intent] for intent, _ in described]
        return Concepts(
            extents=Sets.joined(each.members for each in kept),
            support=np.array([each.support for each in kept], np.int64),
            delta=np.array([each.delta for each in kept], np.int64),
            stability=np.array([stability for _, stability in described]).reshape(-1, 3),
            patterns=PatternList.of(list(numbers)),
            intents=Sets.of(intents),
        )

    def _needed(self, support: int, level: int) -> int:
        """The delta with which a concept of at most this support would be among the best."""
        if len(self.best) != self.options.top:
            return level
        delta, least = self.best[0]
        return max(level, delta + (support < least))

    def _sweep(self, level: int) -> None:
        weights = self.traces.weights
        # Larger extents first: they tend to be the stable ones, which raises the bar for the rest.
        waiting = [(-int(weights.sum()), 0, np.arange(len(weights), dtype=np.uint32))]
        seen: set[int] = set()
        held = len(weights)
        while waiting:
            if self.options.top != "all":
                report("searching for stable concepts", len(self.best) / self.options.top)
            negated, key, members = heapq.heappop(waiting)
            extents, supports, keys = self._visit(key, members, -negated, level)
            held -= len(members)
            for number, (support, key) in enumerate(zip(supports.tolist(), keys.tolist(), strict=True)):
                if key not in seen:
                    seen.add(key)
                    heapq.heappush(waiting, (-support, key, extents.at(number).copy()))
                    held += len(extents.at(number))
            if held + 50 * len(seen) > self.budget.cells:
                self.budget.spend(EXHAUSTED)

    def _visit(self, key: int, members: Items, support: int, level: int) -> tuple[Sets, Ints, Ints]:
        """Judges an extent, and gives those within it that may hold stable concepts."""
        delta = self._needed(support, level)
        floor, too_close = max(delta, self.min_support), support - delta + 1
        if support < floor:
            return Sets.of([]), np.zeros(0, np.int64), np.zeros(0, np.int64)
        sets, supports = self._parts(members, floor, too_close)
        largest = int(supports.max(initial=0))
        if largest >= too_close:
            sets, count = sets.take(np.argsort(-supports, kind="stable")), 1
        else:
            if key not in self.judged:
                self.judged.add(key)
                self._judge(members, support, support - (largest or self._largest_child(members, floor)))
            sets = self._children(sets, supports, members)
            count = sets.size
        extents, supports, keys, steps = narrowed(sets, members, self.traces.weights, count, delta, floor)
        self.budget.spend(steps)
        return extents, supports, keys

    def _parts(self, members: Items, floor: int, too_close: int) -> tuple[Sets, Ints]:
        """Extents within this one: all children with `floor` cases, or else some with `too_close`."""
        if self.context:
            sets, supports = self.context.within(members, floor, self.budget)
            if sets.size or floor <= too_close:
                return sets, supports
        return walk(self.traces, members, self.budget, floor=min(floor, too_close), alarm=too_close)[:2]

    def _largest_child(self, members: Items, under: int) -> int:
        largest = 0
        while under > 1 and not largest:
            under //= 4
            largest = int(walk(self.traces, members, self.budget, floor=under).weights.max(initial=0))
        return largest

    def _children(self, sets: Sets, supports: Ints, members: Items) -> Sets:
        order, steps = maximal(sets, np.argsort(-supports, kind="stable"), len(members))
        self.budget.spend(2 * steps + 5 * len(sets.items))
        return sets.take(order)

    def _judge(self, members: Items, support: int, delta: int) -> None:
        found, top = _Found(members, support, delta), self.options.top
        if top != "all" and len(members) == len(self.traces.weights) and not self._described(found)[0]:
            return
        if self.options.min_stability and self._described(found)[1][LOW] < self.options.min_stability:
            return
        self.found.append(found)
        self.budget.hold(len(self.found))
        if top != "all":
            (heapq.heappush if len(self.best) < top else heapq.heappushpop)(self.best, (found.delta, support))
            # From here on the bar only rises, so most searches end soon.
            if len(self.best) == top:
                self.budget.release_reserve()

    def _described(self, found: _Found) -> tuple[list[Pattern], Floats]:
        """A concept's intent and stability."""
        if found.described is None:
            traces, budget = self.traces, self.budget
            members = witnesses(found.members, found.delta, traces.weights)
            support = int(traces.weights[members].sum())
            budget.spend(_DESCRIBING_STEPS)
            reach = NEGLIGIBLE if found.delta <= NEGLIGIBLE else 0
            walked = walk(traces, members, budget, floor=support - reach, record=True)
            spelled, _, rows = spell(walked.graph, traces, members if len(members) == 1 else _NONE, budget)
            intent = maximal_patterns(spelled, Sets.joined([rows]), Sets.of([[]]), budget)
            children = self._children(walked.extents, walked.weights, members)
            drops = support - children.sums(traces.weights[members])
            drops = drops if children.size else np.array([found.delta])
            _, stability = bounds(drops, np.array([0, len(drops)]))
            if needs_refining(self.options.stability, stability)[0]:
                below = [members[children.at(number)] for number in range(children.size)]
                stability[0] = refined(self.options.stability, stability[0], members, below, traces, budget)
            found.described = written_out(spelled, intent.items).tuples(), stability[0]
        return found.described
