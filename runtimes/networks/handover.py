"""Hands a network over to pgmpy, which takes seconds to import and is needed for nothing else."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from ..errors import ModelError
from .network import BayesianNetwork


def pgmpy_network(network: BayesianNetwork) -> Any:
    if find_spec("pgmpy") is None:
        raise ModelError("`to_pgmpy()` needs pgmpy", "install it with `pip install pgmpy`")
    model = import_module("pgmpy.models").DiscreteBayesianNetwork()
    tabular = import_module("pgmpy.factors.discrete").TabularCPD
    model.add_nodes_from(network.names)
    model.add_edges_from(network.arcs)
    for variable, parents, table in zip(network.variables, network.parents, network.tables, strict=True):
        causes = [network.variables[parent] for parent in parents]
        model.add_cpds(
            tabular(
                variable.name,
                len(variable.states),
                table.reshape(-1, len(variable.states)).T,
                evidence=[cause.name for cause in causes],
                evidence_card=list(table.shape[:-1]),
                state_names={each.name: list(each.states) for each in (variable, *causes)},
            )
        )
    return model
