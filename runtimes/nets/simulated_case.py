"""One simulated case: Caseloom's evaluator, with dice for the people and for the noise."""

import random
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import ModelError
from ..models.choices import Choice
from ..models.conditions import condition_of
from ..models.nets import Marking, Transition
from ..models.processes import permitted
from ..models.running import RunningCase
from ..models.tables import Rule
from ..wording import listing

MAX_STEPS = 10_000


class Slip(NamedTuple):
    """A choice that the noise changed, after `position` events."""

    position: int
    choice: str
    expected: str
    actual: str


@dataclass(kw_only=True)
class SimulatedCase(RunningCase):
    """No choice waits: each is made as its token arrives."""

    dice: random.Random
    noise: float
    # The transitions that each marking enables, kept from case to case.
    enabled: dict[Marking, list[Transition]]
    position: int = 0
    slips: list[Slip] = field(default_factory=list[Slip])
    _steps: int = 0
    # The choices made in the second half of a very long case, each with the rule that bound it, if one did.
    _circling: dict[str, Rule | None] = field(default_factory=dict[str, Rule | None])

    def advance(self) -> None:
        model = self.books.model
        while self.tasks or tuple(sorted(self.tokens)) != model.net.final:
            marking = tuple(self.tokens)
            if marking not in self.enabled:
                self.enabled[marking] = model.net.enabled(marking)
            if not (enabled := self.enabled[marking]):
                return
            transition = enabled[0]
            for place in transition.inputs:
                if choice := model.choice_at.get(place):
                    transition = model.net.by_id[choice.branches[self._branch(choice, enabled)]]
                    break
            for place in transition.inputs:
                self.tokens.remove(place)
            self.begin(transition)
            self._steps += 1
            if self._steps > MAX_STEPS:
                raise self._endless()

    def _branch(self, choice: Choice, enabled: list[Transition]) -> str:
        decision = self.books.model.decisions.get(choice.id)
        rule = decision.table.rule_for(self.values) if decision else None
        branches, right = list(choice.branches), permitted(choice, rule)
        if not choice.is_free:
            ready = {each.id for each in enabled}
            branches = [branch for branch in branches if choice.branches[branch] in ready]
            right = [branch for branch in right if branch in branches] or branches
        if not right:
            message = f"the rules at the choice {choice.name} leave no branch open{self._when(choice, rule)}"
            raise ModelError(message, "add a rule for such cases, or change `draw`", option="draw")
        wrong = [branch for branch in branches if branch not in right]
        if self._steps > MAX_STEPS // 2:
            self._circling[choice.id] = rule if wrong else None
        if wrong and self.noise and self.dice.random() < self.noise:
            self.slips.append(Slip(self.position, choice.name, " or ".join(right), self.dice.choice(wrong)))
            return self.slips[-1].actual
        return right[0] if len(right) == 1 else self._by_a_person(right, rule)

    def _by_a_person(self, branches: list[str], rule: Rule | None) -> str:
        """People follow a mined rule about as often as they did, but never always: no branch is lost."""
        if rule and rule.samples and (advice := rule.then["next"]) in branches:
            followed = float(rule.then["accuracy"] or 0) * rule.samples
            if self.dice.random() < (followed + 1) / (rule.samples + len(branches)):
                return str(advice)
            branches = [branch for branch in branches if branch != advice]
        return self.dice.choice(branches)

    def _when(self, choice: Choice, rule: Rule | None) -> str:
        model = self.books.model
        if not rule or not rule.when:
            return ""
        return f" when {condition_of(rule, model.decisions[choice.id].table, model)}"

    def _endless(self) -> ModelError:
        choices = [each for each in self.books.model.choices if each.id in self._circling]
        bound = [
            f"the choice {each.name} goes to {listing(permitted(each, rule))}{self._when(each, rule)}"
            for each in choices
            if (rule := self._circling[each.id])
        ]
        reason = "; ".join(bound[:3]) or f"it keeps coming back to {listing(each.name for each in choices)}"
        return ModelError(
            f"a simulated case has not finished after {MAX_STEPS:,} steps: {reason}",
            "let `draw` give values that leave the loop, or have a task in the loop set them",
            option="noise" if self.noise > 0.5 else "draw",
        )
