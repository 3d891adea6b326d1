"""Checks that every case can always finish cleanly, and that every step can occur."""

from dataclasses import dataclass
from typing import Literal

from ..errors import LimitError
from ..wording import listing
from .drafts import Draft
from .graphs import reachable
from .nets import Marking, Net, Transition, covers

MAX_STATES = 100_000
FlawKind = Literal["deadlock", "livelock", "left_over", "unbounded", "dead", "loose"]
_WORDS: dict[FlawKind, str] = {
    "deadlock": "a case can get stuck",
    "livelock": "a case can come to a loop that it cannot leave",
    "left_over": "a case can end with work left over",
    "unbounded": "work can pile up without limit",
    "dead": "a step can never occur",
    "loose": "a step waits for nothing",
}


@dataclass(frozen=True)
class Flaw:
    kind: FlawKind
    # The steps that lead to it, and the marking that they reach. For a dead or loose step, just that step.
    witness: tuple[Transition, ...] = ()
    marking: Marking = ()

    def __str__(self) -> str:
        activities = [step.label for step in self.witness if step.label]
        if self.kind in ("dead", "loose") and self.witness:
            when = "never occur" if self.kind == "dead" else "occur at any time, even when the case is over"
            return f"`{self.witness[0].label or self.witness[0].id}` can {when}"
        return _WORDS[self.kind] + (f" after {listing(activities)}" if activities else "")


def find_flaw(net: Net) -> Flaw | None:
    """None if the net is sound. Block-structured parts collapse first, so their size does not matter."""
    if loose := [each for each in net.transitions if not each.inputs]:
        return Flaw("loose", (loose[0],))
    core = Draft.of(net, labelled=False).simplify()
    while core.drop_twin_places():
        core.simplify()
    flaw = _explore(core.net())
    if flaw is None:
        return None
    try:
        return _explore(net)
    except LimitError:
        return Flaw(flaw.kind)


def _explore(net: Net) -> Flaw | None:
    reached: dict[Marking, tuple[Marking, Transition] | None] = {net.initial: None}
    sources: dict[Marking, list[Marking]] = {net.initial: []}
    unfired = dict(net.by_id)

    def history(marking: Marking) -> list[tuple[Marking, Transition]]:
        steps: list[tuple[Marking, Transition]] = []
        while step := reached[marking]:
            steps.append(step)
            marking = step[0]
        return steps[::-1]

    def flaw(kind: FlawKind, marking: Marking) -> Flaw:
        return Flaw(kind, tuple(transition for _, transition in history(marking)), marking)

    queue = [net.initial]
    for marking in queue:
        enabled = net.enabled(marking)
        if marking != net.final and net.final[0] in marking and covers(marking, net.final):
            return flaw("left_over", marking)
        if marking != net.final and not enabled:
            return flaw("deadlock", marking)
        # Piling up soon puts two tokens in one place, which is cheap to see.
        if len(set(marking)) < len(marking) and any(
            covers(marking, earlier) for earlier, _ in history(marking)
        ):
            return flaw("unbounded", marking)
        for transition in enabled:
            unfired.pop(transition.id, None)
            after = transition.fire(marking)
            if after not in reached:
                reached[after] = marking, transition
                queue.append(after)
            sources.setdefault(after, []).append(marking)
        if len(queue) > MAX_STATES:
            raise LimitError(
                f"the net has more than the {MAX_STATES:,} states that are explored for soundness"
            )

    can_finish = set(reachable([net.final] if net.final in reached else [], sources.__getitem__))
    if trapped := [marking for marking in queue if marking not in can_finish]:
        return flaw("livelock", trapped[0])
    return Flaw("dead", (next(iter(unfired.values())),)) if unfired else None
