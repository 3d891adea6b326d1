"""Estimates how long work will take, from who does what in which context."""

from .learning import Durations, learn_durations
from .model import DurationModel

__all__ = ["DurationModel", "Durations", "learn_durations"]
