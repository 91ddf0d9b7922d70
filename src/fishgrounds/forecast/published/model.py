"""A published method as a forecast model.

It learns CPUE from the same month's ocean, as in the studies. A forecast cannot know that, so it
is given the ocean that could be expected at the origin.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.forecast.history import MAX_LEAD, History
from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.published.inputs import Design, OceanReader, TrainingArea, make_inputs
from fishgrounds.forecast.published.learners import Learner
from fishgrounds.forecast.published.scaling import Scaler
from fishgrounds.forecast.published.training import Inputs, Samples
from fishgrounds.forecast.state import (
    State,
    dataclass_from_array,
    dataclass_to_array,
    nested,
    unnested,
)

TRAINING_MONTHS = 120
"""Both studies train on about ten years."""


@dataclass(frozen=True)
class Recipe:
    """A model's inputs and its learner. Called with a seed, it gives the model."""

    design: Design
    learner: Callable[[], Learner]

    def __call__(self, seed: int = 0) -> "PublishedModel":
        return PublishedModel(self.design, self.learner(), seed)


@dataclass(frozen=True)
class InputSetup:
    """All that turns cell-months into a learner's inputs, and its output into CPUE."""

    design: Design
    area: TrainingArea
    input_scalers: list[Scaler]
    """One for each block of inputs."""
    cpue_scaler: Scaler

    @property
    def cpue_varies(self) -> bool:
        """If it never did, there is nothing to learn: any scaled value stands for the one CPUE."""
        return self.cpue_scaler.span[0] > 0

    def scale(self, inputs: Inputs) -> Inputs:
        pairs = zip(self.input_scalers, inputs, strict=True)
        return tuple(scaler.scale(block) for scaler, block in pairs)

    def samples(self, inputs: Inputs, rows: pl.DataFrame) -> Samples:
        cpue = self.cpue_scaler.scale(rows["cpue"].to_numpy())
        return Samples(self.scale(inputs), cpue, rows["month_number"].to_numpy())


class PublishedModel:
    """`design` is the one to train with. A fitted or restored model follows its `setup`."""

    def __init__(self, design: Design, learner: Learner, seed: int) -> None:
        self.design = design
        self.learner = learner
        self.seed = seed

    def fit(self, history: History) -> None:
        rows = history.until_last_fishing().recent(TRAINING_MONTHS)
        # Leads matter only to a model that reads past CPUE. Their logarithms are spread evenly.
        exponents = np.random.default_rng(self.seed).random(len(rows))
        leads = ((MAX_LEAD + 1) ** exponents).astype(int)
        self.learn(history, rows.with_columns(lead=leads))

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        expected_ocean = history.ocean.expected if history.ocean else None
        return self._estimate(history, targets, expected_ocean)

    def learn(
        self, history: History, rows: pl.DataFrame, validation: pl.DataFrame | None = None
    ) -> None:
        """Fit to these rows of the history's catch, each with a `lead`."""
        design = self.design
        within_month = ["lat", "cell"] if design.order == "lat-first" else ["cell"]
        rows = rows.sort("month_number", *within_month)
        area = TrainingArea.of(design, history, rows)
        inputs = make_inputs(design, area, history, rows, _observed_ocean(history))
        self.setup = InputSetup(
            design=design,
            area=area,
            input_scalers=[Scaler.fit(block, design.floor) for block in inputs],
            cpue_scaler=Scaler.fit(rows.select("cpue").to_numpy(), design.floor),
        )
        if not self.setup.cpue_varies:
            return
        validation_samples = None
        if validation is not None:
            held_out = make_inputs(design, area, history, validation, _observed_ocean(history))
            validation_samples = self.setup.samples(held_out, validation)
        self.learner.fit(self.setup.samples(inputs, rows), self.seed, validation_samples)

    def nowcast(self, history: History, rows: pl.DataFrame) -> Floats:
        """CPUE from each row's own month of ocean data, which the history must hold."""
        return self._estimate(history, rows, _observed_ocean(history))

    def state(self) -> State:
        learner = self.learner.state() if self.setup.cpue_varies else {}
        return {"setup": dataclass_to_array(self.setup), **nested("learner", learner)}

    def restore(self, state: State) -> None:
        self.setup = dataclass_from_array(InputSetup, state["setup"])
        if self.setup.cpue_varies:
            self.learner.restore(unnested("learner", state))

    def _estimate(
        self, history: History, rows: pl.DataFrame, read_ocean: OceanReader | None
    ) -> Floats:
        setup = self.setup
        if setup.cpue_varies:
            inputs = make_inputs(setup.design, setup.area, history, rows, read_ocean)
            scaled_cpue = self.learner.predict(setup.scale(inputs))
        else:
            scaled_cpue = np.zeros(len(rows))
        return np.maximum(setup.cpue_scaler.unscale(scaled_cpue), 0)


def _observed_ocean(history: History) -> OceanReader | None:
    return history.ocean.observed if history.ocean else None
