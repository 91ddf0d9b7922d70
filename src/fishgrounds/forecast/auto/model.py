"""Space-time Gaussian processes, weighed and then corrected by their own past errors."""

from dataclasses import asdict, fields

import numpy as np
import polars as pl
import xgboost
from scipy.optimize import nnls

from fishgrounds.forecast.auto.channels import Channels
from fishgrounds.forecast.auto.correction import Correction
from fishgrounds.forecast.auto.features import describe
from fishgrounds.forecast.auto.kernels import KERNELS
from fishgrounds.forecast.auto.tracker import Tracker
from fishgrounds.forecast.history import TRAINING_MONTHS, History
from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.model import State

_SETTLING_MONTHS = 36
_MOST_EXAMPLES = 100_000  # more would cost memory and teach the second stage little
_EXAMPLE_MEMORY = 96  # months in which an example's weight falls to a third
_EVEN_MIX_ROWS = 10  # the evidence that it takes to move from equal weights


class Auto:
    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self._tracker: Tracker | None = None

    def fit(self, history: History) -> None:
        history = history.until_last_fishing()
        rows, ocean = history.recent(TRAINING_MONTHS), history.ocean
        self.channels = Channels.fit(history)
        self.cells, self.first_month = np.unique(rows["cell"].to_numpy()), rows["month_number"][0]
        self.ocean = [] if ocean is None else np.array(ocean.names)[~ocean.is_climatology].tolist()
        self.mix = np.full(len(KERNELS), 1 / len(KERNELS))
        self.correction: Correction | None = None
        self._tracker = None

        # The filters' first forecasts rest on too little to be like the ones that will be corrected.
        settled = self.first_month + min(_SETTLING_MONTHS, (history.origin - self.first_month) // 4)
        lessons = []
        for example in history.examples(self.seed, _MOST_EXAMPLES):
            if example.past.origin >= settled:
                age = history.origin - example.targets["month_number"].to_numpy()
                weights = self.channels.reliability(example.effort) * np.exp(-age / _EXAMPLE_MEMORY)
                lessons.append(
                    (*self._describe(example.past, example.targets), example.cpue, weights)
                )
        if lessons:
            forecasts, features, cpue, weights = map(np.concatenate, zip(*lessons, strict=True))
            cpue = _tamed(self.channels.relative(cpue), forecasts.mean(axis=1))
            self.mix = _best_mix(forecasts, cpue, weights)
            self.correction = Correction.fit(
                features, forecasts @ self.mix, cpue, weights, self.seed
            )

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        forecasts, features = self._describe(history, targets)
        mixed = forecasts @ self.mix
        return self.channels.mean_cpue * (
            self.correction.apply(features, mixed) if self.correction else mixed
        )

    def state(self) -> State:
        state = {**asdict(self.channels), **{name: getattr(self, name) for name in _OWN_STATE}}
        if self.correction:
            state |= {f"ridge_{name}": getattr(self.correction, name) for name in _RIDGE_STATE}
            state["trees"] = np.frombuffer(self.correction.trees.save_raw(), np.uint8)
        return {name: np.asarray(value) for name, value in state.items()}

    def restore(self, state: State) -> None:
        mean_cpue, ceiling, effort, species, centre, spread = (
            state[field.name] for field in fields(Channels)
        )
        self.channels = Channels(
            float(mean_cpue), float(ceiling), float(effort), species.tolist(), centre, spread
        )
        self.cells, self.mix = state["cells"], state["mix"]
        self.first_month, self.ocean = int(state["first_month"]), state["ocean"].tolist()
        self.correction, self._tracker = None, None
        if "trees" in state:
            trees = xgboost.Booster({"nthread": 1}, model_file=bytearray(state["trees"]))
            centre, spread, coefficients = (state[f"ridge_{name}"] for name in _RIDGE_STATE)
            self.correction = Correction(centre, spread, coefficients, trees)

    def _describe(self, history: History, targets: pl.DataFrame) -> tuple[Floats, Floats]:
        # Origins usually come in order, so the filters go on from where they were.
        if self._tracker is None or not self._tracker.can_reach(history):
            self._tracker = Tracker(self.channels, history.grid, self.cells, self.first_month)
        self._tracker.catch_up(history)
        return describe(self._tracker, history, targets, self.ocean)


_OWN_STATE = ("cells", "first_month", "ocean", "mix")
_RIDGE_STATE = ("centre", "spread", "coefficients")


def _tamed(cpue: Floats, forecast: Floats) -> Floats:
    """Cap the rarest flukes, which would otherwise decide a least-squares fit."""
    scale = forecast + 0.75
    return np.minimum(cpue, scale * max(4, np.quantile(cpue / scale, 0.998)))


def _best_mix(forecasts: Floats, cpue: Floats, weights: Floats) -> Floats:
    kernels = forecasts.shape[1]
    root, prior = np.sqrt(weights / weights.mean()), np.sqrt(_EVEN_MIX_ROWS)
    design = np.r_[forecasts * root[:, None], prior * np.eye(kernels)]
    mix, _ = nnls(design, np.r_[cpue * root, np.full(kernels, prior / kernels)])
    return mix / mix.sum()
