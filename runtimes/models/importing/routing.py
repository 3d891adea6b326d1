"""Turns the conditions on a choice's branches into the choice's table."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from ...notes import remark
from ...wording import listing
from ..cells import Box, ValueType
from ..choices import Choice
from ..conditions import spelled_box
from ..processes import Decision, ProcessModel, Variable, VariablesNote
from ..regions import disjoint, joined, meets, outside
from ..tables import ROUTING_OUTPUTS, Rule, Table, stated_routing
from ..xml import Element
from .elements import IGNORE_HINT, blaming, quoted, refusal
from .formulas import Condition, parse_condition
from .meanings import boxes_of, require_few

# Inputs, with the branches whose conditions hold for them.
Regions = dict[tuple[str, ...], list[Box]]


def read_note(element: Element | None) -> VariablesNote:
    """What one of our own exports says about its variables."""
    if element is None:
        return VariablesNote()
    try:
        return VariablesNote.model_validate_json(element.text or "")
    except ValueError:
        raise refusal(element, "what Caseloom wrote about the variables is damaged", IGNORE_HINT) from None


@dataclass
class Router:
    """Gathers a file's conditions, each under the id of its transition, and makes tables of them."""

    note: VariablesNote
    # By the file's names for them: the types that it declares, and the activities that it says set them.
    types: dict[str, ValueType] = field(default_factory=dict[str, ValueType])
    setters: dict[str, list[str | None]] = field(default_factory=dict[str, list[str | None]])
    conditions: dict[str, tuple[Element, str, Condition]] = field(init=False)
    decisions: dict[str, Decision] = field(init=False)

    def __post_init__(self) -> None:
        self.conditions, self.decisions = {}, {}
        variables = self.note.variables
        self._real_names = {alias: name for name, alias in self.note.names.items() if name in variables}
        self.types |= {alias: variables[name].type for alias, name in self._real_names.items()}

    def add(self, transition: str, element: Element, text: str, *, may_be_feel: bool = True) -> None:
        subject = f"its condition {quoted(text)}"
        with blaming(element, subject, IGNORE_HINT):
            condition = parse_condition(text, may_be_feel=may_be_feel)
        self.conditions[transition] = element, subject, condition
        for each in condition.comparisons():
            if each.constant.type:
                self.types.setdefault(each.name, each.constant.type)

    def boxes(self, transition: str) -> list[Box]:
        element, subject, condition = self.conditions[transition]
        for each in condition.comparisons():
            self.types.setdefault(each.name, "text")
        with blaming(element, subject, IGNORE_HINT):
            boxes = disjoint(boxes_of(condition, self.types))
        return [{self._real_names.get(name, name): cell for name, cell in box.items()} for box in boxes]

    def require_choice(self, transition: str) -> None:
        """For a condition on the only way on."""
        element, subject, _ = self.conditions[transition]
        if outside({}, self.boxes(transition)):
            raise refusal(
                element, f"{subject} is at no choice, so a case would stop if it failed", IGNORE_HINT
            )

    def regions(self, branches: Mapping[str, str]) -> Regions:
        """For branches that all have a condition."""
        regions: Regions = {(): [{}]}
        for branch, transition in branches.items():
            boxes, refined = self.boxes(transition), Regions()
            with blaming(self.conditions[transition][0], "", IGNORE_HINT):
                for holding, known in regions.items():
                    inside = list(meets(known, boxes))
                    refined[*holding, branch] = joined(inside)
                    refined[holding] = joined([piece for box in known for piece in outside(box, boxes)])
                    require_few(sum(map(len, refined.values())))
            regions = {holding: found for holding, found in refined.items() if found}
        return regions

    def decide(self, choice: Choice, open_branches: list[tuple[Collection[str], list[Box]]]) -> None:
        """Where one branch is open it is taken. Where several are, or none, a person decides."""
        rules = [
            Rule(
                when=box,
                then=stated_routing(next(iter(branches)) if len(branches) == 1 else None),
                barred=tuple(each for each in choice.branches if len(branches) > 1 and each not in branches),
            )
            for branches, boxes in open_branches
            for box in boxes
        ]
        types = self._real_types()
        inputs: dict[str, ValueType] = {name: types[name] for rule in rules for name in rule.when}
        if any(rule.then["automated"] or rule.barred for rule in rules):
            table = Table(name=choice.name, inputs=inputs, outputs=ROUTING_OUTPUTS, rules=tuple(rules))
            self.decisions[choice.id] = Decision(tables=(table,))
        gaps = [box for branches, boxes in open_branches if not branches for box in boxes]
        if not self.note.variables and (example := self.example(gaps)):
            remark(f"no condition holds {choice.name} when {example}, so there a person decides")

    def example(self, boxes: list[Box]) -> str | None:
        """One of the boxes in words, unless each needs a missing value."""
        full = [box for box in boxes if not any(cell.has_no_value for cell in box.values())]
        if not full:
            return None
        present = {name: replace(cell, missing=False) for name, cell in full[0].items()}
        return f"`{spelled_box(present, self._real_types())}`"

    def finish(self, model: ProcessModel) -> ProcessModel:
        """The model with its tables, and the variables that they read."""
        variables = dict(self.note.variables)
        unknown: list[str] = []
        for name, found in self._real_types().items():
            if name in variables:
                continue
            readers = [
                c
                for c in model.choices
                if c.id in self.decisions and name in self.decisions[c.id].table.inputs
            ]
            setters = self.setters.get(name)
            if not setters and not readers:
                continue
            if is_guessed := not setters:
                unknown.append(name)
                setters = [None, *(each for choice in readers for each in choice.predecessors)]
            set_by = tuple(dict.fromkeys(each for each in setters if each is not None))
            variables[name] = Variable(
                type=found,
                at_start=None in setters,
                set_by=set_by,
                not_always_by=set_by if is_guessed else (),
            )
        if unknown:
            remark(
                f"the file does not say what sets {listing(unknown)}, so the start of the case may, "
                "and so may a task just before a choice that reads it"
            )
        return model.model_copy(
            update={"decisions": self.decisions, "variables": variables, "prefixes": self.note.prefixes}
        )

    def _real_types(self) -> dict[str, ValueType]:
        return {self._real_names.get(name, name): found for name, found in self.types.items()}
