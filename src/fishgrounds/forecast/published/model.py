"""A published method as a forecast model.

It learns CPUE from the same month's ocean, as in the studies. A forecast cannot know that, so it is given the ocean
that could be expected at the origin.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.forecast.history import MAX_LEAD, History
from fishgrounds.forecast.keys import Floats
from fishgrounds.forecast.model import State
from fishgrounds.forecast.published.inputs import Design, Sea, Waters, describe
from fishgrounds.forecast.published.learners import Learner
from fishgrounds.forecast.published.scaling import Scaler
from fishgrounds.forecast.published.training import Inputs, Samples

TRAINING_MONTHS = 120
"""Both studies train on about ten years."""


@dataclass(frozen=True)
class Recipe:
    """Called with a seed, it gives a model."""

    design: Design
    learner: Callable[[], Learner]

    def __call__(self, seed: int = 0) -> "PublishedModel":
        return PublishedModel(self.design, self.learner(), seed)


class PublishedModel:
    def __init__(self, design: Design, learner: Learner, seed: int) -> None:
        self.design, self.learner, self.seed = design, learner, seed

    def fit(self, history: History) -> None:
        rows = history.until_last_fishing().recent(TRAINING_MONTHS)
        # Leads matter only to a model that reads past CPUE. They are spread evenly in their logarithm.
        leads = (MAX_LEAD + 1) ** np.random.default_rng(self.seed).random(len(rows))
        self.learn(history, rows.with_columns(lead=leads.astype(int)))

    def predict(self, history: History, targets: pl.DataFrame) -> Floats:
        return self._estimate(history, targets, history.ocean.expected if history.ocean else None)

    def learn(
        self, history: History, rows: pl.DataFrame, validation: pl.DataFrame | None = None
    ) -> None:
        """Fit to these rows of the history's catch, each with a `lead`."""
        rows = rows.sort(
            "month_number", *(["lat", "cell"] if self.design.order == "lat-first" else ["cell"])
        )
        self.waters = Waters.of(self.design, history, rows)
        inputs = self._describe(history, rows, _observed(history))
        self.scalers = [Scaler.fit(block, self.design.floor) for block in inputs]
        self.cpue = Scaler.fit(rows.select("cpue").to_numpy(), self.design.floor)
        if self._cpue_varies:
            watched = None
            if validation is not None:
                watched = self._samples(
                    self._describe(history, validation, _observed(history)), validation
                )
            self.learner.fit(self._samples(inputs, rows), self.seed, watched)

    def nowcast(self, history: History, rows: pl.DataFrame) -> Floats:
        """CPUE from each row's own month of ocean data, which the history must hold."""
        return self._estimate(history, rows, _observed(history))

    def state(self) -> State:
        reference = {
            f"reference_{column.name}": column.to_numpy() for column in self.waters.reference
        }
        return {
            "variables": np.array(self.waters.variables, str),
            "middle": np.array(self.waters.middle),
            "cpue_scaler": self.cpue.summary,
            **reference,
            **{f"scaler_{number}": scaler.summary for number, scaler in enumerate(self.scalers)},
            **(self.learner.state() if self._cpue_varies else {}),
        }

    def restore(self, state: State) -> None:
        reference = pl.DataFrame(
            {name: state[f"reference_{name}"] for name in ("cell", "lon", "lat")}
        )
        self.waters = Waters(state["variables"].tolist(), float(state["middle"]), reference)
        self.cpue = Scaler(state["cpue_scaler"], self.design.floor)
        self.scalers = [
            Scaler(state[name], self.design.floor)
            for name in sorted(state)
            if name.startswith("scaler_")
        ]
        if self._cpue_varies:
            self.learner.restore(state)

    @property
    def _cpue_varies(self) -> bool:
        """If it never did there is nothing to learn, and any scaled value stands for the one CPUE."""
        return self.cpue.summary[1, 0] > 0

    def _describe(self, history: History, rows: pl.DataFrame, sea: Sea | None) -> Inputs:
        return describe(self.design, self.waters, history, rows, sea)

    def _scaled(self, inputs: Inputs) -> Inputs:
        return tuple(
            scaler.scale(block) for scaler, block in zip(self.scalers, inputs, strict=True)
        )

    def _samples(self, inputs: Inputs, rows: pl.DataFrame) -> Samples:
        return Samples(
            self._scaled(inputs),
            self.cpue.scale(rows["cpue"].to_numpy()),
            rows["month_number"].to_numpy(),
        )

    def _estimate(self, history: History, rows: pl.DataFrame, sea: Sea | None) -> Floats:
        inputs = self._scaled(self._describe(history, rows, sea))
        scaled = self.learner.predict(inputs) if self._cpue_varies else np.zeros(len(rows))
        return np.maximum(self.cpue.unscale(scaled), 0)


def _observed(history: History) -> Sea | None:
    return history.ocean.observed if history.ocean else None
