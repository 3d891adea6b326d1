"""Learns, imports, queries and applies Bayesian networks."""

from .importing import import_network, read_network
from .learning import learn_network
from .network import BayesianNetwork
from .results import JudgedArc, Network

__all__ = ["BayesianNetwork", "JudgedArc", "Network", "import_network", "learn_network", "read_network"]
