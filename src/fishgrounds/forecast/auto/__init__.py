"""The default forecast model."""

from fishgrounds.forecast.auto.model import Auto

__all__ = ["Auto"]
