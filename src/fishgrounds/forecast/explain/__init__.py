"""What any model's forecasts rest on, found by changing what it is shown.

`changes.py` makes the changed inputs. `importance.py` shuffles them, `responses.py` moves them a
little, and `explainer.py` does both during a backtest and sums up.
"""

from fishgrounds.forecast.explain.explainer import Explainer, Explanation

__all__ = ["Explainer", "Explanation"]
