"""What the second stage is told about each target: signs that the Gaussian processes may be off."""

import numpy as np
import polars as pl

from fishgrounds.forecast.auto.channels import EFFORT, LOG, OFFSET, PLAIN, ROOT, Channels
from fishgrounds.forecast.auto.field import Belief
from fishgrounds.forecast.auto.kernels import OCEANIC
from fishgrounds.forecast.auto.tracker import Tracker
from fishgrounds.forecast.history import TRAINING_MONTHS, History
from fishgrounds.forecast.keys import Floats, find

_IS_SEASONAL = np.array([part.cycles_a_year > 0 for part, _ in OCEANIC.states])
_IS_ANOMALY = np.array([part.memory < 60 for part, _ in OCEANIC.states])


def describe(
    tracker: Tracker, history: History, targets: pl.DataFrame, ocean: list[str]
) -> tuple[Floats, Floats]:
    """By row: each kernel's forecast, as a share of the mean CPUE, and the features."""
    channels, cells, months = (
        tracker.channels,
        targets["cell"].to_numpy(),
        targets["month_number"].to_numpy(),
    )
    beliefs = {name: field.believe(cells, months) for name, field in tracker.fields.items()}
    forecasts = {name: channels.expected_cpue(belief) for name, belief in beliefs.items()}
    belief, first = beliefs["oceanic"], forecasts["oceanic"]
    at_origin = tracker.fields["oceanic"].believe(cells, np.full(len(cells), history.origin))

    second_opinions = [
        forecasts["noisy"],
        forecasts["patchy"],
        channels.unscale(belief, PLAIN),
        np.exp(channels.unscale(belief, LOG)) - OFFSET,
        *_own_record(channels, history, targets, first),
    ]
    features = [
        targets["lead"].to_numpy(),
        np.log(first),
        belief.variance,
        *(
            np.log((np.maximum(opinion, 0) + OFFSET) / (first + OFFSET))
            for opinion in second_opinions
        ),
        *_make_up(belief, at_origin, np.sqrt(first + OFFSET) / channels.spread[ROOT]),
        *_ocean(history, targets, ocean),
    ]
    return np.column_stack(list(forecasts.values())), np.column_stack(features).astype(np.float32)


def _make_up(belief: Belief, at_origin: Belief, size: Floats) -> list[Floats]:
    """How much of the forecast is season and how much anomaly, and the same for effort and other species."""
    season, anomaly = (
        belief.parts[:, _IS_SEASONAL].sum(axis=1),
        belief.parts[:, _IS_ANOMALY].sum(axis=1),
    )
    cpue = [
        season[:, ROOT],
        *belief.parts[:, ~_IS_SEASONAL, ROOT].T,
        *at_origin.parts[:, _IS_ANOMALY, ROOT].T,
    ]
    rest = np.hstack([part[:, EFFORT:] for part in (belief.mean, season, anomaly)])
    return [
        *(part / size for part in cpue),
        *rest.T,
        *at_origin.parts[:, _IS_ANOMALY, EFFORT:].sum(axis=1).T,
    ]


def _own_record(
    channels: Channels, history: History, targets: pl.DataFrame, forecast: Floats
) -> list[Floats]:
    """The cell's mean CPUE of late, and in the target's season, each drawn towards the forecast where it is thin."""
    rows = history.recent(TRAINING_MONTHS)
    cells, wanted = np.unique(targets["cell"].to_numpy(), return_inverse=True)
    cell = (
        find(rows["cell"].to_numpy(), cells) + 1
    )  # the cells that were not asked for share group 0
    months, cpue = rows["month_number"].to_numpy(), channels.relative(rows["cpue"].to_numpy())
    reliability = channels.reliability(rows["effort"].to_numpy())

    def mean(seasons: int, memory: float, doubt: float) -> Floats:
        weights = reliability * np.exp((months - history.origin) / memory)
        group, size = cell * seasons + months % seasons, (len(cells) + 1) * seasons
        asked = (wanted + 1) * seasons + targets["month_number"].to_numpy() % seasons
        total, weight = (
            np.bincount(group, weights * cpue, size)[asked],
            np.bincount(group, weights, size)[asked],
        )
        return (total + doubt * forecast) / (weight + doubt)

    return [
        *(mean(1, memory, 0.1) for memory in (1, 4, 24)),
        *(mean(12, memory, 0.4) for memory in (18, 96)),
    ]


def _ocean(history: History, targets: pl.DataFrame, names: list[str]) -> list[Floats]:
    if not names or history.ocean is None:
        return []
    chosen = [history.ocean.names.index(name) for name in names]
    return list(history.ocean.anomaly(targets["cell"].to_numpy())[:, chosen].T)
