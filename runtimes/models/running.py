"""Caseloom's own evaluator: runs one case of a process, as an engine must."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .base import Scalar
from .bookkeeping import Bookkeeping, Update
from .choices import Choice
from .evaluation import evaluate
from .nets import Transition
from .processes import permitted
from .tables import Rule


@dataclass(frozen=True)
class Evaluation:
    """A table was asked, at a choice."""

    choice: Choice
    inputs: dict[str, Scalar]
    rule: Rule


@dataclass
class RunningCase:
    """Every choice is evaluated as soon as its token arrives. The net must be sound and free-choice."""

    books: Bookkeeping
    values: dict[str, Scalar] = field(init=False)
    tokens: list[str] = field(init=False)
    # What waits for a person: activities to complete, and choices to make.
    tasks: list[Transition] = field(default_factory=list[Transition])
    questions: list[Choice] = field(default_factory=list[Choice])
    evaluations: list[Evaluation] = field(default_factory=list[Evaluation])

    def start(self, values: Mapping[str, Scalar]) -> None:
        self.values = {name: variable.initial for name, variable in self.books.variables.items()}
        self.tokens = list(self.books.model.net.initial)
        self._update(values, self.books.at_start)
        self.advance()

    @property
    def is_over(self) -> bool:
        return not self.tasks and not self.questions

    def complete(self, task: Transition, values: Mapping[str, Scalar]) -> None:
        self.tasks.remove(task)
        self._update(values, self.books.after[task.label or ""])
        self.tokens += task.outputs
        self.advance()

    def allowed(self, choice: Choice) -> list[str]:
        """The branches that a person may take at a choice that is waiting."""
        last = next((each for each in reversed(self.evaluations) if each.choice is choice), None)
        return permitted(choice, last and last.rule)

    def choose(self, choice: Choice, branch: str) -> None:
        self.questions.remove(choice)
        self.begin(self.books.model.net.by_id[choice.branches[branch]])
        self.advance()

    def _update(self, supplied: Mapping[str, Scalar], updates: list[Update]) -> None:
        self.values |= supplied
        self.values |= {name: evaluate(value, self.values) for name, value in updates}

    def begin(self, transition: Transition) -> None:
        if transition.label is None:
            self.tokens += transition.outputs
        else:
            self.tasks.append(transition)

    def advance(self) -> None:
        """Moves the tokens on, until each waits for a person."""
        model = self.books.model
        while enabled := model.net.enabled(tuple(self.tokens)):
            transition = enabled[0]
            for place in transition.inputs:
                self.tokens.remove(place)
            if choice := model.choice_at.get(transition.inputs[0]):
                self._decide(choice)
            else:
                self.begin(transition)

    def _decide(self, choice: Choice) -> None:
        model = self.books.model
        if decision := model.decisions.get(choice.id):
            rule = decision.table.rule_for(self.values)
            self.evaluations.append(
                Evaluation(choice, {name: self.values[name] for name in decision.table.inputs}, rule)
            )
            if rule.then["automated"]:
                self.begin(model.net.by_id[choice.branches[str(rule.then["next"])]])
                return
        self.questions.append(choice)
