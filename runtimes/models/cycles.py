"""Finds loops that could turn with no task for a person."""

from .choices import Choice
from .graphs import find_cycle
from .processes import ProcessModel


def idle_cycle(model: ProcessModel) -> list[Choice] | None:
    """The choices on a cycle of silent steps and automated rules, if there is such a cycle."""
    onward: dict[str, list[str]] = {}
    for transition in model.net.transitions:
        for place in transition.inputs if transition.label is None else ():
            choice = model.choice_at.get(place)
            decision = model.decisions.get(choice.id) if choice else None
            if not choice or (decision and decision.can_automate):
                onward.setdefault(place, []).extend(transition.outputs)
    cycle = find_cycle(onward)
    return [model.choice_at[place] for place in cycle if place in model.choice_at] if cycle else None
