"""Watching a backtest, and questioning its model at a few of the origins."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from fishgrounds.forecast.backtest import Round
from fishgrounds.forecast.explain.importance import ocean_groups, shuffled_forecasts
from fishgrounds.forecast.explain.responses import accumulated, slopes
from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.model import create_model
from fishgrounds.geo import Region

ORIGINS = 6

_CURVE_COLUMNS = {"variable": pl.String, "of": pl.String, "value": pl.Float64, "effect": pl.Float64}


@dataclass(frozen=True, eq=False)
class Explanation:
    importance: pl.DataFrame
    """`model, group, rmse_rise, standard_error, is_used, origins`: how much worse the forecasts are with a group of
    inputs shuffled, as a mean over origins. A group that changed no forecast is not used."""
    responses: pl.DataFrame
    """`model, variable, of, value, effect`: a curve for each input that moves the forecast. Longitudes run past 180."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            pl.concat(part.importance for part in parts),
            pl.concat(part.responses for part in parts),
        )


class Explainer:
    """Give `watch` to `backtest`, then call `explanation`."""

    def __init__(
        self, name: str, history: History, months: range, leads: Sequence[int], seed: int = 0
    ) -> None:
        self.name, self.months, self.random = name, months, np.random.default_rng(seed)
        self.region = Region.around(
            history.catch["lon"], history.catch["lat"], history.grid.size / 2
        )
        origins = np.intersect1d(history.catch["month_number"].to_numpy(), months) - min(leads)
        origins = origins[origins >= history.first_month]
        spells = np.array_split(origins, min(ORIGINS, len(origins)))
        self.origins = {
            int(self.random.choice(spell)) for spell in spells
        }  # not evenly, which could mean one season
        self._rises: list[tuple[str, float, bool]] = []
        self._slopes: list[pl.DataFrame] = []

    def watch(self, step: Round) -> None:
        if step.past.origin not in self.origins:
            return
        is_tested = step.targets["month_number"] >= self.months.start
        targets, forecasts = step.targets.filter(is_tested), step.forecasts.filter(is_tested)
        predicted, observed = forecasts["predicted"].to_numpy(), forecasts["observed"].to_numpy()
        twin = create_model(self.name)
        twin.restore(step.model.state())

        groups, used = ocean_groups(step.past.ocean.names if step.past.ocean else []), []
        for group, shuffled in shuffled_forecasts(
            step.model, twin, step.past, targets, self.random
        ):
            is_used = not np.allclose(shuffled, predicted, rtol=1e-4, atol=0)
            self._rises.append(
                (group, _rmse(shuffled, observed) - _rmse(predicted, observed), is_used)
            )
            used += groups.get(group, []) if is_used else []
        self._slopes += slopes(step.model, step.past, targets, used, self.region)

    def explanation(self) -> Explanation:
        rise, model = pl.col("rise"), pl.lit(self.name).alias("model")
        importance = (
            pl.DataFrame(self._rises, ["group", "rise", "is_used"], orient="row")
            .group_by("group", maintain_order=True)
            .agg(
                rmse_rise=pl.when(pl.col("is_used").any()).then(rise.mean()).otherwise(0),
                standard_error=pl.when(pl.col("is_used").any()).then(rise.std() / pl.len().sqrt()),
                is_used=pl.col("is_used").any(),
                origins=pl.len(),
            )
            .sort("is_used", "rmse_rise", descending=True, maintain_order=True)
        )
        curves = [
            accumulated(rows).select(
                pl.lit(variable).alias("variable"), pl.lit(of).alias("of"), pl.all()
            )
            for (variable, of), rows in pl.concat(self._slopes).group_by(
                "variable", "of", maintain_order=True
            )
        ]
        moving = pl.concat(
            [
                pl.DataFrame(schema=_CURVE_COLUMNS),
                *(one for one in curves if one["effect"].abs().sum()),
            ]
        )
        return Explanation(importance.select(model, pl.all()), moving.select(model, pl.all()))


def _rmse(predicted: Floats, observed: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - observed) ** 2)))
