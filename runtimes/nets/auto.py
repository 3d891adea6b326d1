"""`miner: auto` mines many sound nets, and keeps the one that describes the cases best."""

from collections.abc import Callable
from functools import partial

from ..errors import LimitError
from ..logs.variants import Variants
from ..models.nets import Net
from ..models.trees import net_of
from ..progress import track
from .directly_follows import directly_follows_net, oddest_first, without_first
from .follows import Pair, Traces
from .inductive import InductiveMiner
from .quality import PrefixTree

_NOISES = (0.0, 0.05, 0.2, 0.4)
_RARE_SHARES = (0.02, 0.05, 0.1)
_ODD_SHARES = (0.0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
# A net that takes more markings than this to score is too tangled to be the best.
_BUDGET = 30_000


def best_net(traces: Traces, variants: Variants, overlaps: frozenset[Pair]) -> tuple[Net, str]:
    """The net, and in words how it was mined."""
    prefixes = PrefixTree(variants)
    tried: set[Net] = set()
    scored: list[tuple[float, int, int, Net, str]] = []
    for name, mine in track(list(_candidates(traces, variants.activities, overlaps).items()), "mining"):
        if (net := mine()) in tried:
            continue
        tried.add(net)
        try:
            balance = prefixes.quality_of(net, _BUDGET + 2 * len(prefixes.letter)).balance
        except LimitError:
            continue
        scored.append((-round(balance, 9), net.size, len(scored), net, name))
    return min(scored)[-2:]


def _candidates(
    traces: Traces, activities: tuple[str, ...], overlaps: frozenset[Pair]
) -> dict[str, Callable[[], Net]]:
    def inductive(kept: Traces, noise: float, overlaps: frozenset[Pair] = overlaps) -> Net:
        return net_of(InductiveMiner(activities, noise, overlaps).mine(kept))

    candidates: dict[str, Callable[[], Net]] = {
        f"the inductive miner at noise {noise:g}": partial(inductive, traces, noise) for noise in _NOISES
    }
    if overlaps:
        candidates["the inductive miner on completions alone"] = partial(inductive, traces, 0.0, frozenset())
    odd = oddest_first(traces)
    rare = [[trace] for trace in sorted((trace for batch in odd for trace in batch), key=traces.__getitem__)]
    for order, word in ((rare, "rarest"), (odd, "oddest")):
        for share, kept in _distinct(traces, order, _RARE_SHARES, len(traces)):
            candidates[f"the inductive miner without the {word} {share:.0%} of cases"] = partial(
                inductive, kept, 0.0
            )
    for share, kept in _distinct(traces, odd, _ODD_SHARES, 0):
        candidates[f"the directly-follows miner at noise {share:g}"] = partial(
            directly_follows_net, kept, activities
        )
    return candidates


def _distinct(
    traces: Traces, order: list[list[str]], shares: tuple[float, ...], done: int
) -> list[tuple[float, Traces]]:
    """What is left at each share, unless that is the same as before, or has `done` traces."""
    by_size: dict[int, tuple[float, Traces]] = {}
    for share in shares:
        kept = without_first(traces, order, share)
        by_size.setdefault(len(kept), (share, kept))
    return [each for size, each in by_size.items() if size != done]
