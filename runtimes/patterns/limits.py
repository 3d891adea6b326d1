"""The limits on a search. They count work, not time, so the same input is refused on every machine."""

from dataclasses import dataclass

from ..errors import LimitError
from ..models.pattern_options import ConceptOptions, IntervalField, PatternOptions, TaxonomyField

MAX_CONCEPTS = 1_000_000
# A step is one look at a trait, an event or a case: a nanosecond or two.
MAX_STEPS = 4_000_000_000
# A search reads the traces again for each concept. The whole lattice reads them once.
SEARCH_STEPS_PER_EVENT, LATTICE_STEPS_PER_EVENT = 2_000, 200
# A cell is four bytes that one stage of the search holds.
MAX_CELLS = 100_000_000
CELLS_PER_EVENT = 50
MAX_CHARACTERS = 500_000_000
# What a compiled stage reports as its steps when it has run out of cells.
EXHAUSTED = 2**62
_RAISING = "or raise the limits with `effort`"


@dataclass
class Budget:
    steps: int
    cells: int
    concepts: int
    # The options that would shrink the search.
    advice: str
    # Further steps, for a search that is near its end.
    reserve: int = 0

    @staticmethod
    def of(effort: float, events: int, steps_per_event: int, advice: str) -> "Budget":
        limits = (MAX_STEPS + steps_per_event * events, MAX_CELLS + CELLS_PER_EVENT * events, MAX_CONCEPTS)
        steps, cells, concepts = (round(effort * limit) for limit in limits)
        return Budget(steps, cells, concepts, advice, reserve=round(effort * MAX_STEPS))

    def spend(self, steps: int, hint: str | None = None) -> None:
        self.steps -= steps
        if self.steps < 0:
            what = "memory" if steps >= EXHAUSTED else "work"
            raise self._refusal(f"the search for patterns is past its limit on {what}", hint)

    def foresee(self, steps: int) -> None:
        """Refuses at once what would be refused after all the work."""
        if steps > self.steps + self.reserve:
            self.spend(steps)

    def release_reserve(self) -> None:
        self.steps, self.reserve = self.steps + self.reserve, 0

    def hold(self, concepts: int) -> None:
        if concepts > self.concepts:
            raise self._refusal(f"the search for patterns is past its limit of {self.concepts:,} concepts")

    def _refusal(self, message: str, hint: str | None = None) -> LimitError:
        return LimitError(message, f"{hint or self.advice}; {_RAISING}", option="top")


def require_printable(characters: int, options: ConceptOptions) -> None:
    if characters > MAX_CHARACTERS * options.effort:
        message = f"the patterns would take {characters:,} characters, which is past the limit"
        raise LimitError(message, f"{advice_for(options)}; {_RAISING}", option="top")


def advice_for(options: ConceptOptions) -> str:
    """The changes to these options that would shrink the search."""
    kinds = list((options.state or {}).values())
    is_log = isinstance(options, PatternOptions)
    has_fields = len(kinds) > 1 or not (kinds or is_log)
    changes = {
        "a number for `top`": options.top == "all",
        "a smaller `top`": options.top != "all",
        "a higher `min_support` or `min_stability`": True,
        "`gaps: false`": is_log and options.gaps,
        "a larger `min_length`": is_log and options.top == "all",
        "a smaller `min_length`": is_log and options.top != "all" and options.min_length > 2,
        "`repeats: true`": is_log and not options.repeats,
        "fewer fields in `state`": has_fields,
        "more `required` fields": has_fields and (not kinds or len(options.required) < len(kinds)),
        "a smaller taxonomy `level`": any(isinstance(kind, TaxonomyField) for kind in kinds),
        "fewer `cuts`": any(isinstance(kind, IntervalField) for kind in kinds),
    }
    return f"try {', '.join(change for change, helps in changes.items() if helps)}"
