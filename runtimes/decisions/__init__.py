"""Mines decision tables at the choices of a Petri net, or for a column of a dataset, and applies them."""

from .apply import DecisionModel, OutcomeModel
from .mining import mine_decisions
from .outcomes import mine_outcome
from .released import load_released
from .results import Decisions, OutcomeRules, Routing

__all__ = [
    "DecisionModel",
    "Decisions",
    "OutcomeModel",
    "OutcomeRules",
    "Routing",
    "load_released",
    "mine_decisions",
    "mine_outcome",
]
