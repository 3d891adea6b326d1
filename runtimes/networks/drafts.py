"""A network as a file states it, and the checks that make it a Bayesian network."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..errors import DataError, LimitError
from ..logs.columns import is_pattern
from ..models.graphs import find_cycle
from ..models.networks import Variable
from ..wording import suggest
from .elimination import MAX_TABLE, cells
from .network import BayesianNetwork
from .variables import MAX_STATES

# Files round their probabilities. A row that misses 1 by more than this is a mistake.
_ROUNDING = 0.021


@dataclass
class Draft:
    """Variables go by the file's own names here. A property may give the one that the user knows."""

    file: str
    states: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    properties: dict[str, dict[str, str]] = field(default_factory=dict[str, dict[str, str]])
    parents: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    tables: dict[str, Floats] = field(default_factory=dict[str, Floats])
    # The line that is being read, for errors.
    line: int | None = None

    def error(self, message: str, hint: str | None = None) -> DataError:
        return DataError(f"{self.file}{f':{self.line}' if self.line else ''}: {message}", hint)

    def declare(self, name: str, states: list[str], properties: dict[str, str]) -> None:
        if name in self.states:
            raise self.error(f"there are two variables named `{name}`")
        if not name or not states or not all(states) or len(set(states)) < len(states):
            raise self.error(f"the variable `{name}` needs a name and states, each with a name of its own")
        if len(states) > MAX_STATES:
            raise LimitError(f"{self.file}: `{name}` has more than {MAX_STATES:,} states")
        self.states[name], self.properties[name] = states, properties

    def new_table(self, name: str, parents: list[str]) -> Floats:
        """A table to fill in, with an axis for each parent and then one for the variable."""
        family = [*parents, name]
        for member in family:
            if member not in self.states:
                raise self.error(f"there is no variable `{member}`", suggest(member, self.states))
        if name in self.tables or len(set(family)) < len(family):
            raise self.error(f"`{name}` has two tables, or its table names a variable twice")
        shape = [len(self.states[member]) for member in family]
        total = cells(range(len(shape)), shape) + sum(table.size for table in self.tables.values())
        if total > MAX_TABLE or len(shape) > MAX_TABLE.bit_length():
            raise LimitError(f"{self.file}: with that of `{name}`, the tables have over {MAX_TABLE:,} cells")
        self.parents[name], self.tables[name] = parents, np.full(shape, np.nan)
        return self.tables[name]

    def numbers(self, name: str, words: list[str], count: int) -> Floats:
        if len(words) != count:
            raise self.error(f"expected {count:,} probabilities for `{name}`, but found {len(words):,}")
        try:
            return np.array(words, np.float64)
        except ValueError:
            raise self.error(f"the table of `{name}` holds something that is not a number") from None

    def finish(self) -> BayesianNetwork:
        self.line = None
        if not self.states:
            raise self.error("it declares no variable")
        tables = tuple(map(self._checked_table, self.states))
        if cycle := find_cycle(self.parents):
            raise self.error(f"the arcs form a cycle: {' -> '.join(cycle)}")
        variables = tuple(map(self._variable, self.states))
        if len({variable.name for variable in variables}) < len(variables):
            variables = tuple(
                Variable(name=name, states=tuple(states)) for name, states in self.states.items()
            )
        if patterns := [each.name for each in variables if is_pattern(each.name)]:
            raise self.error(f"a variable cannot be named `{patterns[0]}`, since no column can", "rename it")
        number = {name: at for at, name in enumerate(self.states)}
        parents = tuple(tuple(number[parent] for parent in self.parents[name]) for name in self.states)
        return BayesianNetwork(variables, parents, tables)

    def _checked_table(self, name: str) -> Floats:
        if name not in self.tables:
            raise self.error(f"`{name}` has no table of probabilities")
        table = self.tables[name]
        totals = table.sum(axis=-1, keepdims=True)
        wrong = ~(np.abs(totals[..., 0] - 1) <= _ROUNDING) | (table < 0).any(axis=-1)
        if wrong.any():
            row: tuple[int, ...] = tuple(np.argwhere(wrong)[0].tolist())
            states = [
                f'`{each}` "{self.states[each][at]}"'
                for each, at in zip(self.parents[name], row, strict=True)
            ]
            fault = "are missing" if np.isnan(table[row]).any() else "are negative or do not add up to 1"
            given = f" given {', '.join(states)}" if states else ""
            raise self.error(f"the probabilities of `{name}`{given} {fault}")
        return np.where(np.abs(totals - 1) > 1e-12, table / totals, table)

    def _variable(self, name: str) -> Variable:
        """Our exports keep in properties what the format cannot say. Those that do not fit are ignored."""
        plain, properties = Variable(name=name, states=tuple(self.states[name])), self.properties[name]
        try:
            states = tuple(
                properties.get(f"caseloom_state_{at}", each) for at, each in enumerate(plain.states, 1)
            )
            cuts = tuple(map(float, properties.get("caseloom_cuts", "").split()))
        except ValueError:
            return plain
        fits = len(cuts) in (0, len(states) - 1) and all(low < high for low, high in pairwise(cuts))
        if not fits or not all(states) or len(set(states)) < len(states) or not np.isfinite(cuts).all():
            return plain
        label = properties.get("caseloom_name") or name
        return Variable(name=label, states=states, type="number" if cuts else "text", cuts=cuts)
