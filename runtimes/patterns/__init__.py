"""Finds the patterns in cases that would recur in fresh data, with sequential pattern structures."""

from .apply import PatternModel
from .mining import Patterns, mine_patterns, mine_row_patterns
from .taxonomy import Taxonomy, make_taxonomy, read_taxonomy

__all__ = [
    "PatternModel",
    "Patterns",
    "Taxonomy",
    "make_taxonomy",
    "mine_patterns",
    "mine_row_patterns",
    "read_taxonomy",
]
