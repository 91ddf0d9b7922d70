"""What any model's forecasts rest on, found by changing what it is shown."""

from fishgrounds.forecast.explain.explainer import Explainer, Explanation

__all__ = ["Explainer", "Explanation"]
