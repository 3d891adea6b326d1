"""Mines decision tables at the choices of a Petri net, and applies them."""

from .apply import DecisionModel
from .mining import Decisions, mine_decisions

__all__ = ["DecisionModel", "Decisions", "mine_decisions"]
