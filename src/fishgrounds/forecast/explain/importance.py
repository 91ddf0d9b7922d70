"""Grouped permutation importance: the forecasts that a model gives when one group of inputs is shuffled."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from numpy.random import Generator

from fishgrounds.forecast.explain import changes
from fishgrounds.forecast.history import MAX_LEAD, History
from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.model import Model, ask

RECENT_MONTHS = 12

_GROUPS = {
    "sst": "surface temperature",
    "chl": "chlorophyll",
    "ssh": "surface height",
    "ssha": "surface height",
    "sss": "surface salinity and density",
    "density": "surface salinity and density",
    "nino34": "El Niño indices",
    "oni": "El Niño indices",
}
_GROUPS_AT_DEPTH = {"temp": "temperature at depth", "salt": "salinity at depth"}


def ocean_groups(names: Sequence[str]) -> dict[str, list[str]]:
    """Variables that stand in for each other are shuffled together, or each would seem not to matter."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(
            _GROUPS.get(name) or _GROUPS_AT_DEPTH.get(name.split("_")[0], name), []
        ).append(name)
    return groups


def shuffled_forecasts(
    model: Model, twin: Model, past: History, targets: pl.DataFrame, random: Generator
) -> Iterator[tuple[str, Floats]]:
    """Each group and its forecasts. A copy, `twin`, is shown the changed catch, so `model` keeps its place."""
    places = targets.select("lon", "lat")[random.permutation(len(targets))]
    yield "longitude and latitude", ask(model, past, targets.with_columns(places))
    yield "time of year", _in_another_month(model, past, targets, int(random.integers(1, 12)))

    for group, variables in ocean_groups(past.ocean.names if past.ocean else []).items():
        shuffled = changes.with_ocean_shuffled(past, variables, targets["cell"].to_numpy(), random)
        yield group, ask(model, shuffled, targets)

    is_recent = pl.col("month_number") > past.origin - RECENT_MONTHS
    yield (
        "CPUE in the last year",
        ask(twin, changes.with_cpue_shuffled(past, is_recent, random), targets),
    )
    yield (
        "CPUE in earlier years",
        ask(twin, changes.with_cpue_shuffled(past, ~is_recent, random), targets),
    )
    yield "effort and other species", ask(twin, changes.with_fleet_shuffled(past, random), targets)


def _in_another_month(model: Model, past: History, targets: pl.DataFrame, later: int) -> Floats:
    shifts = np.where(targets["lead"].to_numpy() + later <= MAX_LEAD, later, later - 12)
    predicted = np.empty(len(targets))
    for shift in np.unique(shifts):
        predicted[shifts == shift] = ask(
            model, *changes.in_another_month(past, targets.filter(shifts == shift), shift)
        )
    return predicted
