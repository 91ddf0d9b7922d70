"""Response curves, as accumulated local effects.

Each forecast is repeated with one input a little higher and a little lower, and the slopes are summed along that
input. Unlike partial dependence, this never asks about tropical water at 40 degrees south.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import polars as pl

from fishgrounds.forecast.explain.changes import with_ocean_changed
from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.model import Model, ask
from fishgrounds.geo import Region

_NUDGE = 0.25  # of the input's standard deviation: wide enough to cross some of a tree's steps
_BINS = 10
_TAIL = 0.02
_MONTHS_FOR_SPREAD = 60


def slopes(
    model: Model, past: History, targets: pl.DataFrame, variables: Sequence[str], region: Region
) -> Iterator[pl.DataFrame]:
    """`variable, of, value, slope` for each target. `of` is `level`, or `anomaly` for the newest month's."""

    def measured(
        variable: str, of: str, values: Floats, spread: float, raised: Callable[[float], Floats]
    ) -> pl.DataFrame:
        nudge = _NUDGE * spread
        slope = (
            (raised(nudge) - raised(-nudge)) / (2 * nudge) if nudge > 0 else np.zeros(len(values))
        )
        rows = pl.DataFrame(
            {"value": values, "slope": slope}, {"value": pl.Float64, "slope": pl.Float64}
        )
        return rows.drop_nans().select(
            pl.lit(variable).alias("variable"), pl.lit(of).alias("of"), pl.all()
        )

    def moved(axis: str, by: float) -> Floats:
        return ask(model, past, targets.with_columns(pl.col(axis) + by))

    def changed(variable: str, of: str, by: float) -> Floats:
        return ask(model, with_ocean_changed(past, [variable], None, **{f"{of}_rise": by}), targets)

    for axis, values in [
        ("lon", region.unwrap(targets["lon"].to_numpy())),
        ("lat", targets["lat"].to_numpy()),
    ]:
        yield measured(axis, "level", values, values.std(), partial(moved, axis))
    if (ocean := past.ocean) is None:
        return
    asked, known = (
        (rows["cell"].to_numpy(), rows["month_number"].to_numpy())
        for rows in (targets, past.until_last_fishing().recent(_MONTHS_FOR_SPREAD))
    )
    observed = np.ma.masked_invalid(ocean.observed(*known))
    readings = {
        "level": (ocean.expected(*asked), observed),
        "anomaly": (ocean.anomaly(asked[0]), np.ma.masked_invalid(observed - ocean.usual(*known))),
    }
    for of, (values, sample) in readings.items():
        spreads = sample.std(axis=0).filled(0)
        for variable in variables:
            at = ocean.names.index(variable)
            if of == "level" or not ocean.is_climatology[at]:
                yield measured(
                    variable, of, values[:, at], spreads[at], partial(changed, variable, of)
                )


def accumulated(rows: pl.DataFrame) -> pl.DataFrame:
    """One input's slopes as a curve of `value, effect`, with a mean of zero and a point at each decile."""
    values, slope = rows["value"].to_numpy(), rows["slope"].to_numpy()
    edges = np.unique(
        np.quantile(values, np.linspace(_TAIL, 1 - _TAIL, _BINS + 1), method="nearest")
    )
    # A row on an edge counts on both sides of it, as rows of a grid's latitudes all do.
    is_within = (values >= edges[:-1, None]) & (values <= edges[1:, None])
    effect = np.r_[0, np.cumsum(is_within @ slope / is_within.sum(axis=1) * np.diff(edges))]
    return pl.DataFrame(
        {"value": edges, "effect": effect - np.interp(values, edges, effect).mean()}
    )
