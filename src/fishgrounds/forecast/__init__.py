"""CPUE forecasts: the models, the cut that hides the future from them, intervals and backtests."""

from fishgrounds.forecast.history import MAX_LEAD, History
from fishgrounds.forecast.model import MODELS, Model, create_model

__all__ = ["MAX_LEAD", "MODELS", "History", "Model", "create_model"]
