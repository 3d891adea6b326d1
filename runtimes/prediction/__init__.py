"""Predicts what a running case does next, how it goes on, and when it will be done."""

from .learning import Predictor, learn_predictor
from .model import PredictorModel

__all__ = ["Predictor", "PredictorModel", "learn_predictor"]
