"""Puts patterns into words."""

from dataclasses import dataclass, field
from itertools import groupby

from .fields import Category, shown
from .intents import Pattern
from .traces import Encoded, Projection

BETWEEN_PATTERNS = "; "
TOP, BOTTOM = "(any case)", "(no case)"


@dataclass(eq=False)
class Wording:
    projection: Projection
    cases: Encoded
    _states: dict[tuple[int, ...], str] = field(default_factory=dict[tuple[int, ...], str])

    def of_pattern(self, pattern: Pattern) -> str:
        states = [self._states.get(state) or self._of_state(state) for state in pattern]
        return (" later " if self.projection.gaps else " then ").join(states)

    def _of_state(self, state: tuple[int, ...]) -> str:
        fields, repeats = self.projection.fields, self.projection.repeats
        implied = set(map(self.cases.traces.broader.item, state))
        specific = [self.cases.vocabulary[trait] for trait in state if trait not in implied]
        said = {number: [text for _, text in own] for number, own in groupby(specific, lambda each: each[0])}
        run = said.pop(len(fields), None)
        if len(fields) == 1 and isinstance(fields[0], Category):
            words = shown(said[0][0])
        else:
            words = f"[{', '.join(fields[number].words(traits) for number, traits in said.items())}]"
        if repeats and run:
            span = repeats.span(run)
            words += " (once)" if span in ("1", "at most 1") else f" ({span} times)"
        self._states[state] = words
        return words
