"""Finds and names a net's choices."""

from dataclasses import dataclass

from ..wording import in_series
from .names import identifier, shortened, unused, unused_id
from .nets import Net, Transition

START = "start"
END = "end"
_NAMED_NEIGHBOURS = 3
_NAME_LENGTH = 120


@dataclass(frozen=True)
class Choice:
    id: str
    name: str
    places: tuple[str, ...]
    # Each branch's name, with the id of its transition.
    branches: dict[str, str]
    # Whether all branches have the same input places. No engine can take any other conflict.
    is_free: bool
    # The activities that can come just before it, nearest first. None is the start of the case.
    predecessors: tuple[str | None, ...]


def find_choices(net: Net) -> list[Choice]:
    choices: list[Choice] = []
    placed: set[str] = set()
    for place in net.places:
        rivals = net.consumers[place]
        if len(rivals) < 2 or place in placed:
            continue
        inputs = rivals[0].inputs
        is_free = all(sorted(each.inputs) == sorted(inputs) for each in rivals) and all(
            len(net.consumers[each]) == len(rivals) for each in inputs
        )
        places = tuple(dict.fromkeys(inputs)) if is_free else (place,)
        placed.update(places)
        layers, _ = _neighbours(net, places, backward=True)
        nearest = [each or START for each in layers[0]] if layers else [place]
        title = (
            "at the start"
            if nearest == [START]
            else f"after {_joined(nearest, 'or' if len(places) == 1 else 'and', 2)}"
        )
        name = unused(shortened(title, _NAME_LENGTH), [each.name for each in choices])
        choices.append(
            Choice(
                id=unused_id(identifier(name), [each.id for each in choices]),
                name=name,
                places=places,
                branches=_branches(net, rivals),
                is_free=is_free,
                predecessors=tuple(each for layer in layers for each in layer),
            )
        )
    return choices


def following(net: Net, places: tuple[str, ...]) -> list[str | None]:
    """The activities that can come next, nearest first. None is the end of the case."""
    return [each for layer in _neighbours(net, places, backward=False)[0] for each in layer]


def _branches(net: Net, rivals: list[Transition]) -> dict[str, str]:
    """A silent branch is named by the activities that can follow it."""
    branches: dict[str, str] = {}
    for transition in sorted(rivals, key=lambda each: each.label is None):
        name = transition.label
        if name is None:
            layers, has_choice = _neighbours(net, transition.outputs, backward=False)
            following = [each or END for layer in layers for each in layer] or [END]
            name = _joined(following, "or" if has_choice else "and", _NAMED_NEIGHBOURS)
        branches[unused(shortened(name, _NAME_LENGTH), branches)] = transition.id
    return branches


def _neighbours(net: Net, places: tuple[str, ...], *, backward: bool) -> tuple[list[list[str | None]], bool]:
    """The activities reached through silent steps, by distance, and whether a choice lies on the way."""
    beside, edge = (net.producers, net.initial) if backward else (net.consumers, net.final)
    layers: list[list[str | None]] = []
    seen_places, seen_labels = set(places), set[str | None]()
    has_choice = False
    while places:
        steps = [step for place in places for step in beside[place]]
        has_choice |= any(len(beside[place]) > 1 for place in places)
        labels = [
            *sorted({step.label for step in steps if step.label}),
            *([None] if set(places) & set(edge) else []),
        ]
        if fresh := [label for label in labels if label not in seen_labels]:
            layers.append(fresh)
        seen_labels.update(labels)
        onward = (
            place
            for step in steps
            if step.label is None
            for place in (step.inputs if backward else step.outputs)
        )
        places = tuple(dict.fromkeys(place for place in onward if place not in seen_places))
        seen_places.update(places)
    return layers, has_choice


def _joined(names: list[str], word: str, most: int) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return in_series(names, word)
