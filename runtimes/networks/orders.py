"""Searches over orders of the variables: settles an order, upsets it in one place, and settles it again."""

import numpy as np

from ..progress import report
from .arrays import Flags, Ints
from .counting import Counter
from .graphs import closure
from .order_moves import make_memo, move_each
from .rules import Rules


class OrderSearch:
    def __init__(self, counter: Counter, rules: Rules, random: np.random.Generator) -> None:
        self.counter, self.precedes, self.random = counter, rules.precedes.copy(), random
        self.everyone = np.arange(len(rules.free))
        self.memo = make_memo(rules.required)
        count = len(self.everyone)
        self.room = np.full(2 * count, -1), np.empty(count), np.empty(count)
        self.arcs = np.zeros((count, count), np.bool_)

    def run(self, start: Flags, upsets: int) -> Flags:
        """Begins at a random order in which the arcs of `start` point forwards."""
        order = self._random_order(closure(start | self.precedes))
        best = self._settle(order, self.everyone)
        linked, ahead = self._read_graph(order)
        for number in range(upsets):
            report("searching orders", number / upsets)
            if not linked.any():
                break
            tried, near = self._upset(order, linked, ahead, shuffle=number % 4 == 3)
            score = self._settle(tried, np.flatnonzero(near | linked[near].any(axis=0)))
            if score > best:
                score = self._settle(tried, self.everyone)
            if score >= best:
                best, order = score, tried
                linked, ahead = self._read_graph(order)
        return self.arcs

    def _move(self, order: Ints, turns: Ints) -> float:
        luck = self.random.random(len(turns))
        return move_each(self.counter, self.memo, self.precedes, order, turns, luck, *self.room, self.arcs)

    def _settle(self, order: Ints, movers: Ints) -> float:
        score = -np.inf
        while (moved := self._move(order, self.random.permutation(movers))) > score:
            score = moved
        return score

    def _read_graph(self, order: Ints) -> tuple[Flags, Flags]:
        self._move(order, self.everyone[:0])
        return self.arcs | self.arcs.T, self.arcs | self.precedes

    def _random_order(self, reach: Flags) -> Ints:
        own = self.random.random(len(reach))
        latest = np.maximum(own, np.where(reach, own[:, None], 0).max(axis=0))
        return np.lexsort((own, reach.sum(axis=0), latest))

    def _upset(self, order: Ints, linked: Flags, ahead: Flags, *, shuffle: bool) -> tuple[Ints, Flags]:
        """A new order that differs around a random arc, and the variables next to that arc."""
        arcs = np.flatnonzero(self.arcs)
        tail, head = divmod(int(arcs[self.random.integers(len(arcs))]), len(order))
        near = linked[tail] | linked[head]
        if shuffle:
            tried, places = order.copy(), np.flatnonzero(near[order])
            tried[places] = self.random.permutation(order[places])
            if not np.tril(self.precedes[np.ix_(tried, tried)]).any():
                return tried, near
        # The head and its ancestors move ahead of the tail, which reverses the arc (Lam et al. 2022).
        movers = self.everyone == head
        while (more := ahead[:, movers].any(axis=1) & ~movers).any():
            movers |= more
        movers &= ~self.precedes[tail]
        movers[tail] = False
        place = int((order == tail).argmax())
        later = order[place:]
        return np.concatenate([order[:place], later[movers[later]], later[~movers[later]]]), near
