"""Space-time Gaussian processes, weighed and then corrected by their own past errors.

1. A Gaussian process for each kernel follows the catch month by month, and forecasts each target.
2. Their forecasts are averaged, with weights that did best on this stock's past.
3. A regression and boosted trees, trained on the same past forecasts, correct that average.
4. Where other fleets' catch is known, the result is averaged with that of `fleet.py`.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.optimize import nnls

from fishgrounds.forecast.auto.channels import CHANNEL_SETTINGS, Channels
from fishgrounds.forecast.auto.correction import (
    CORRECTION_SETTINGS,
    Correction,
    TrainingSet,
    held_out_error,
)
from fishgrounds.forecast.auto.features import (
    FEATURE_SETTINGS,
    LATER_OCEAN,
    FeatureSettings,
    FirstStage,
    feature_matrix,
    run_first_stage,
)
from fishgrounds.forecast.auto.field import TILING, Tiling
from fishgrounds.forecast.auto.fleet import FleetModel
from fishgrounds.forecast.auto.kernels import KERNELS, Kernel, suited_to
from fishgrounds.forecast.auto.processes import GaussianProcesses
from fishgrounds.forecast.history import TRAINING_MONTHS, History
from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.state import (
    State,
    dataclass_from_array,
    dataclass_to_array,
    nested,
    unnested,
)

# The filters' first forecasts rest on too little to be like the ones that will be corrected, so
# they are not trained on: for this long, or for this share of a shorter history.
_BURN_IN_MONTHS = 36
_BURN_IN_SHARE = 0.25

_MOST_EXAMPLES = 100_000  # more would cost memory and teach the second stage little
_EXAMPLE_MEMORY_MONTHS = 96  # in which an example's weight falls to 1/e
_EQUAL_WEIGHTS_PRIOR_ROWS = 10  # the evidence that it takes to move the kernels' weights from equal

# An outcome is an outlier by its ratio to the forecast plus this offset, in relative CPUE.
_OUTLIER_OFFSET = 0.75
_OUTLIER_QUANTILE = 0.998
_LEAST_OUTLIER_RATIO = 4

# The ocean after the origin is used only if it cuts the error by this share, on this many examples.
_LEAST_LATER_OCEAN_GAIN = 0.005
_LEAST_EXAMPLES_FOR_LATER_OCEAN = 1000


@dataclass(frozen=True)
class FirstStageSetup:
    """All that the first stage needs, besides a history. The filters are rebuilt from these."""

    kernels: tuple[Kernel, ...]
    tiling: Tiling
    channels: Channels
    features: FeatureSettings
    ocean_variables: list[str]
    first_month: int
    """Where the filters start."""
    cells: list[int]
    """Those that the tiles are laid over."""


@dataclass(frozen=True, eq=False)
class _PastForecasts:
    """The first stage's forecasts of past targets, with their outcomes, row for row."""

    forecasts: Floats
    """Relative CPUE, by row and kernel."""
    feature_names: list[str]
    features: Floats
    cpue: Floats
    """Relative CPUE."""
    weights: Floats


class Auto:
    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self.correction: Correction | None = None
        self.fleet: FleetModel | None = None
        self._processes: GaussianProcesses | None = None

    def fit(self, history: History) -> None:
        self.fleet = FleetModel.fit(history)
        history = history.until_last_fishing()
        self.setup = _set_up(history)
        self._processes = None

        past = self._forecast_the_past(history)
        if past is None:
            kernel_count = len(self.setup.kernels)
            self.kernel_weights = np.full(kernel_count, 1 / kernel_count)
            self.correction = None
            return
        cpue = _cap_outliers(past.cpue, past.forecasts.mean(axis=1))
        self.kernel_weights = _fit_kernel_weights(past.forecasts, cpue, past.weights)
        averaged = past.forecasts @ self.kernel_weights
        training = TrainingSet(past.feature_names, past.features, averaged, cpue, past.weights)
        training = _without_unproven_ocean(training, history)
        self.correction = Correction.fit(training, CORRECTION_SETTINGS, self.seed)

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        first_stage = self._first_stage(history, targets)
        relative_cpue = first_stage.forecasts @ self.kernel_weights
        if self.correction:
            relative_cpue = self.correction.apply(first_stage.features, relative_cpue)
        cpue = self.setup.channels.mean_cpue * relative_cpue
        return self.fleet.blend(cpue, history, targets) if self.fleet else cpue

    def state(self) -> State:
        correction = self.correction.state() if self.correction else {}
        return {
            "setup": dataclass_to_array(self.setup),
            "kernel_weights": self.kernel_weights,
            **nested("correction", correction),
            **({"fleet": dataclass_to_array(self.fleet.setup)} if self.fleet else {}),
        }

    def restore(self, state: State) -> None:
        self.setup = dataclass_from_array(FirstStageSetup, state["setup"])
        self.kernel_weights = state["kernel_weights"]
        correction = unnested("correction", state)
        self.correction = Correction.from_state(correction) if correction else None
        self.fleet = FleetModel.from_array(state["fleet"]) if "fleet" in state else None
        self._processes = None

    def _first_stage(self, history: History, targets: pl.DataFrame) -> FirstStage:
        setup = self.setup
        # Origins usually come in order, so the filters go on from where they were.
        if self._processes is None or not self._processes.can_update_to(history):
            cells = np.array(setup.cells)
            self._processes = GaussianProcesses(
                setup.kernels, setup.tiling, setup.channels, history.grid, cells, setup.first_month
            )
        self._processes.update_to(history)
        return run_first_stage(
            self._processes, history, targets, setup.ocean_variables, setup.features
        )

    def _forecast_the_past(self, history: History) -> _PastForecasts | None:
        """None if the history is too short to hold an example."""
        channels = self.setup.channels
        months_of_data = history.origin - self.setup.first_month
        burn_in_months = min(_BURN_IN_MONTHS, int(_BURN_IN_SHARE * months_of_data))

        forecasts = []
        features = []
        cpue = []
        weights = []
        for example in history.examples(self.seed, _MOST_EXAMPLES):
            if example.past.origin < self.setup.first_month + burn_in_months:
                continue
            first_stage = self._first_stage(example.past, example.targets)
            feature_names = list(first_stage.features)
            age_months = history.origin - example.targets["month_number"].to_numpy()
            recency = np.exp(-age_months / _EXAMPLE_MEMORY_MONTHS)
            forecasts.append(first_stage.forecasts)
            features.append(feature_matrix(first_stage.features, feature_names))
            cpue.append(channels.relative_cpue(example.cpue))
            weights.append(channels.reliability(example.effort) * recency)
        if not forecasts:
            return None
        return _PastForecasts(
            forecasts=np.concatenate(forecasts),
            feature_names=feature_names,
            features=np.concatenate(features),
            cpue=np.concatenate(cpue),
            weights=np.concatenate(weights),
        )


def _set_up(history: History) -> FirstStageSetup:
    rows = history.recent(TRAINING_MONTHS)
    ocean_variables = []
    if history.ocean:
        # The model reads anomalies, and a climatology has none.
        ocean_variables = np.array(history.ocean.names)[~history.ocean.is_climatology].tolist()
    return FirstStageSetup(
        kernels=tuple(suited_to(kernel, history) for kernel in KERNELS),
        tiling=TILING,
        channels=Channels.fit(history, CHANNEL_SETTINGS),
        features=FEATURE_SETTINGS,
        ocean_variables=ocean_variables,
        first_month=rows["month_number"][0],
        cells=rows["cell"].unique().sort().to_list(),
    )


def _without_unproven_ocean(training: TrainingSet, history: History) -> TrainingSet:
    later_ocean = [name for name in training.feature_names if name.startswith(LATER_OCEAN)]
    without = training.without(later_ocean)
    can_try = later_ocean and len(training.cpue) >= _LEAST_EXAMPLES_FOR_LATER_OCEAN
    if not history.ocean_cut.months_ahead or not can_try:
        return without
    error_with = held_out_error(training, CORRECTION_SETTINGS)
    error_without = held_out_error(without, CORRECTION_SETTINGS)
    return training if error_with < (1 - _LEAST_LATER_OCEAN_GAIN) * error_without else without


def _cap_outliers(cpue: Floats, forecast: Floats) -> Floats:
    """Cap the rarest high catches, which would otherwise decide a least-squares fit."""
    scale = forecast + _OUTLIER_OFFSET
    largest_ratio = max(_LEAST_OUTLIER_RATIO, np.quantile(cpue / scale, _OUTLIER_QUANTILE))
    return np.minimum(cpue, scale * largest_ratio)


def _fit_kernel_weights(forecasts: Floats, cpue: Floats, row_weights: Floats) -> Floats:
    """Stacking by non-negative least squares (Breiman, 1996, "Stacked regressions").

    For n kernels, the weights k >= 0 minimise the following, and are then scaled to sum to 1:

        sum(row weight * (forecasts @ k - CPUE) ** 2) + prior rows * sum((k - 1 / n) ** 2)
    """
    kernel_count = forecasts.shape[1]
    root_weights = np.sqrt(row_weights / row_weights.mean())
    root_prior = np.sqrt(_EQUAL_WEIGHTS_PRIOR_ROWS)
    terms = np.vstack([forecasts * root_weights[:, None], root_prior * np.eye(kernel_count)])
    prior_outcomes = np.full(kernel_count, root_prior / kernel_count)
    outcomes = np.concatenate([cpue * root_weights, prior_outcomes])
    weights, _ = nnls(terms, outcomes)
    return weights / weights.sum()
