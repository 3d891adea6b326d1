"""`miner: auto` mines many sound nets, and keeps the one that describes the cases best."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..errors import LimitError
from ..logs.variants import Variants
from ..models.nets import Net
from ..models.trees import net_of
from ..progress import track
from .contexts import context_net, triples_of, without_odd_triples
from .directly_follows import directly_follows_net, oddest_first, without_first
from .follows import Pair, Traces
from .inductive import InductiveMiner
from .quality import PrefixTree, Quality
from .replay import replay_log

_NOISES = (0.0, 0.05, 0.2, 0.4)
_LIGHT_NOISES = (0.02, 0.05)
_RARE_SHARES = (0.02, 0.05, 0.1)
_ODD_SHARES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_CONTEXT_SHARES = (0.05, 0.1, 0.2, 0.3)
# A net that takes more markings than this to score is too tangled to be the best.
_BUDGET = 30_000
# The most balance that is given up for a simpler net.
_SLACK = 0.01
# A step that this share of cases needs is a branch, not noise, as long as the net stays this precise.
_BRANCH_SHARE, _FAIR_PRECISION = 0.03, 0.8
# A winner with less fitness won by giving up whole phases of the process.
_LOW_FITNESS = 0.95
# What repeating activities must add to the balance: in all, and for each activity that remembers.
_GAIN, _GAIN_EACH = 0.03, 0.005
_MAX_CONTEXT_ACTIVITIES = 50


@dataclass(frozen=True)
class _Candidate:
    net: Net
    how: str
    quality: Quality
    # If the inductive miner found it: mines the same cases again, at another level of noise.
    again: Callable[[float], None] | None = None

    @property
    def rank(self) -> tuple[float, int]:
        return -round(self.quality.balance, 9), self.net.size


def best_net(traces: Traces, variants: Variants, overlaps: frozenset[Pair]) -> tuple[Net, str]:
    """The net, and in words how it was mined."""
    search = _Search(traces, variants, overlaps)
    for attempt in track(search.attempts(), "mining"):
        attempt()
    best = search.with_common_branches(search.simplest())
    if len(variants.activities) <= _MAX_CONTEXT_ACTIVITIES and (
        replay_log(best.net, variants).tokens.fitness < _LOW_FITNESS
    ):
        rival = search.with_contexts()
        best = rival if rival and rival.quality.balance > best.quality.balance + _GAIN else best
    return best.net, best.how


class _Search:
    def __init__(self, traces: Traces, variants: Variants, overlaps: frozenset[Pair]) -> None:
        self.traces, self.activities, self.overlaps = traces, variants.activities, overlaps
        self._prefixes = PrefixTree(variants)
        self._found: dict[Net, _Candidate | None] = {}

    def attempts(self) -> list[Callable[[], None]]:
        """Between equal nets, the earlier attempt gives its name."""
        traces, odd = self.traces, oddest_first(self.traces)
        attempts: list[Callable[[], None]] = [partial(self._inductive, traces, "", each) for each in _NOISES]
        if self.overlaps:
            attempts.append(partial(self._inductive, traces, " on completions alone", 0.0, frozenset[Pair]()))
        rare = [
            [trace] for trace in sorted((each for batch in odd for each in batch), key=traces.__getitem__)
        ]
        common = dict(_distinct(traces, rare, _RARE_SHARES))
        # Where most traces are unique, the oddest cases are just the rarest again.
        usual = {
            share: kept
            for share, kept in _distinct(traces, odd, _RARE_SHARES)
            if not kept.keys() >= common.get(share, traces).keys()
        }
        attempts += [
            partial(self._inductive, kept, f" without the {word} {share:.0%} of cases", 0.0)
            for word, filtered in (("rarest", common), ("oddest", usual))
            for share, kept in filtered.items()
            if len(kept) < len(traces)
        ]
        return attempts + [
            partial(self._directly_follows, *each) for each in _distinct(traces, odd, _ODD_SHARES)
        ]

    def simplest(self) -> _Candidate:
        """Where even the best net leaves cases out, a detour that about as few cases take is noise too."""
        best = min(self._candidates(), key=lambda each: each.rank)
        if best.quality.fitting_cases < 1 and best.again:
            for noise in _LIGHT_NOISES:
                best.again(noise)
        best = min(self._candidates(), key=lambda each: each.rank)
        least = round(best.quality.balance - min(_SLACK, 1 - best.quality.fitting_cases), 9)
        near = [
            each
            for each in self._candidates()
            if -each.rank[0] >= least and set(each.net.activities) >= set(best.net.activities)
        ]
        return min(near, key=lambda each: (each.net.size, each.rank))

    def with_common_branches(self, best: _Candidate) -> _Candidate:
        """Precision knows nothing of data, so it would drop the way out of a loop that ends on a count."""

        def is_worth_it(each: _Candidate) -> bool:
            won = each.quality.fitting_cases - best.quality.fitting_cases
            steps = len(each.net.transitions) - len(best.net.transitions)
            return won >= _BRANCH_SHARE * max(1, steps) and each.quality.precision >= _FAIR_PRECISION

        fuller = [
            each for each in self._candidates() if each.quality.fitting_cases == 1 and is_worth_it(each)
        ]
        return min(fuller, key=lambda each: each.rank, default=best)

    def with_contexts(self) -> _Candidate | None:
        """All activities remember at first. Then each forgets, unless that costs too much."""
        remembering = {chr(code) for code in range(len(self.activities))}
        tried: list[tuple[_Candidate, list[str]]] = []
        for share, kept in zip(
            _CONTEXT_SHARES, without_odd_triples(self.traces, _CONTEXT_SHARES), strict=True
        ):
            how = f"a directly-follows net at noise {share:g}, with some activities in several places"
            triples = triples_of(kept)
            if found := self._scored(context_net(triples, self.activities, remembering), how):
                tried.append((found, triples))
        if not tried:
            return None
        best, triples = min(tried, key=lambda each: each[0].rank)
        for letter in track(sorted(remembering), "mining"):
            simpler = self._scored(context_net(triples, self.activities, remembering - {letter}), best.how)
            if simpler and simpler.quality.balance > best.quality.balance - _GAIN_EACH:
                best = simpler
                remembering.remove(letter)
        return best

    def _candidates(self) -> list[_Candidate]:
        if found := [each for each in self._found.values() if each]:
            return found
        raise LimitError(
            "every net that `auto` mined is too tangled to score", "use `miner: directly_follows`"
        )

    def _inductive(
        self, traces: Traces, which: str, noise: float, overlaps: frozenset[Pair] | None = None
    ) -> None:
        miner = InductiveMiner(self.activities, noise, self.overlaps if overlaps is None else overlaps)
        level = f" at noise {noise:g}" if noise or not which else ""
        again = partial(self._inductive, traces, which, overlaps=overlaps)
        self._scored(net_of(miner.mine(traces)), f"the inductive miner{which}{level}", again)

    def _directly_follows(self, share: float, traces: Traces) -> None:
        net = directly_follows_net(traces, self.activities)
        self._scored(net, f"the directly-follows miner at noise {share:g}")

    def _scored(self, net: Net, how: str, again: Callable[[float], None] | None = None) -> _Candidate | None:
        if net not in self._found:
            try:
                quality = self._prefixes.quality_of(net, _BUDGET + 2 * len(self._prefixes.letter))
                self._found[net] = _Candidate(net, how, quality, again)
            except LimitError:
                self._found[net] = None
        return self._found[net]


def _distinct(
    traces: Traces, order: list[list[str]], shares: tuple[float, ...]
) -> list[tuple[float, Traces]]:
    """What is left at each share, unless that is the same as at the one before."""
    by_size: dict[int, tuple[float, Traces]] = {}
    for share in shares:
        kept = without_first(traces, order, share)
        by_size.setdefault(len(kept), (share, kept))
    return list(by_size.values())
