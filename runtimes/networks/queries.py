"""Answers queries exactly, by variable elimination."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from ..errors import DataError, ModelError, UserError
from ..models.expressions import Call, Expression, columns_of
from ..models.findings import refuse
from ..models.graphs import reachable
from ..models.names import resolve_columns
from ..models.network_options import Probability
from ..models.network_queries import as_test, malformed, operands
from .arrays import Flags
from .elimination import MAX_TABLE, Factor, cells, log_factor, log_total, too_dense
from .network import BayesianNetwork
from .states import passing_states


def answer(network: BayesianNetwork, query: Probability, place: str = "query") -> float:
    """`place` is the path of the query's option, for errors."""
    refuse(malformed(query, place))
    event = _indicators(network, [query.event], f"{place}.event")
    given = _indicators(network, query.given, f"{place}.given")
    tables = dict(enumerate(network.factors)) | _interventions(network, query.do, f"{place}.do")
    evidence = _log_probability(given, tables, network.sizes)
    if evidence == -math.inf:
        # Without the parts that make no difference, the message names the cause.
        for part in list(given):
            rest = [each for each in given if each is not part]
            given = rest if _log_probability(rest, tables, network.sizes) == -math.inf else given
        parts = " together with ".join(_in_words(network, each) for each in given)
        message = f"the evidence is impossible: the network gives probability 0 to {parts}"
        raise ModelError(message + (" after `do`" if query.do else ""), option=f"{place}.given")
    return min(math.exp(_log_probability([*event, *given], tables, network.sizes) - evidence), 1.0)


def _log_probability(indicators: list[Factor], tables: dict[int, Factor], sizes: Sequence[int]) -> float:
    """Only the ancestors of what is asked about matter."""
    asked = (variable for factor in indicators for variable in factor.scope)
    needed = reachable(asked, lambda variable: tables[variable].scope)
    factors = [*(tables[variable] for variable in sorted(needed)), *indicators]
    # A variable whose state is known links nothing.
    known = {each.scope[0]: int(each.logs.argmax()) for each in indicators if _is_one_state(each)}
    return log_total([_at(factor, known) for factor in factors], sizes)


def _is_one_state(indicator: Factor) -> bool:
    return len(indicator.scope) == 1 and np.count_nonzero(indicator.logs == 0) == 1


def _at(factor: Factor, known: dict[int, int]) -> Factor:
    index = tuple(known.get(variable, slice(None)) for variable in factor.scope)
    return Factor(tuple(each for each in factor.scope if each not in known), np.asarray(factor.logs[index]))


def _interventions(
    network: BayesianNetwork, conditions: Iterable[Expression], place: str
) -> dict[int, Factor]:
    """Each takes the place of a variable's table, which cuts the variable off from its causes."""
    tables: dict[int, Factor] = {}
    for indicator in _indicators(network, conditions, place):
        (variable,) = indicator.scope
        earlier = tables.get(variable, indicator)
        tables[variable] = Factor(indicator.scope, indicator.logs + earlier.logs)
    for variable, table in tables.items():
        if not _is_one_state(table):
            raise DataError(f"`do` must set `{network.names[variable]}` to exactly one state", option=place)
    return tables


def _indicators(network: BayesianNetwork, conditions: Iterable[Expression], place: str) -> list[Factor]:
    """For each part that `and` joins, a table of 1 where it holds and 0 elsewhere."""
    factors: list[Factor] = []
    for part in (part for condition in conditions for part in operands(condition, ("and",))):
        scope = sorted(
            {network.names.index(name) for name in resolve_columns(columns_of(part), network.names)}
        )
        if cells(scope, network.sizes) > MAX_TABLE:
            raise too_dense()
        try:
            factors.append(log_factor(scope, _holds(network, part, scope).astype(np.float64)))
        except UserError as failure:
            failure.option = place
            raise
    return factors


def _holds(network: BayesianNetwork, condition: Expression, scope: list[int]) -> Flags:
    if test := as_test(condition):
        variable = network.names.index(resolve_columns([test.variable], network.names)[0])
        passing = np.array(passing_states(network.variables[variable], test))
        return passing.reshape([-1 if each == variable else 1 for each in scope])
    assert isinstance(condition, Call)
    parts = [_holds(network, argument, scope) for argument in condition.args]
    if condition.call == "not":
        return ~parts[0]
    return reduce(np.logical_and if condition.call == "and" else np.logical_or, parts)


def _in_words(network: BayesianNetwork, indicator: Factor) -> str:
    variables = [network.variables[each] for each in indicator.scope]
    if len(variables) > 1 or not (indicator.logs == 0).any():
        return f"the condition on {' and '.join(f'`{each.name}`' for each in variables)}"
    states = [
        f'"{state}"' for state, log in zip(variables[0].states, indicator.logs, strict=True) if log == 0
    ]
    return f"`{variables[0].name}` being {' or '.join(states)}"
