"""Min-max scaling, fitted to training rows only."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fishgrounds.forecast.keys import Floats


@dataclass(frozen=True, eq=False)
class Scaler:
    """Takes each channel (the last axis) from its training range to [`floor`, 1]. A gap becomes the training mean."""

    summary: Floats
    """The lowest value, the range and the mean, by channel."""
    floor: float

    @classmethod
    def fit(cls, values: Floats, floor: float) -> Self:
        known = np.ma.masked_invalid(values.reshape(-1, values.shape[-1]).astype(float))
        return cls(
            np.ma.stack([known.min(axis=0), known.ptp(axis=0), known.mean(axis=0)]).filled(0), floor
        )

    def scale(self, values: Floats) -> Floats:
        lowest, span, mean = self.summary
        # A channel that never varied has taught nothing, so it is held still.
        share = (np.where(np.isnan(values), mean, values) - lowest) / np.where(
            span > 0, span, np.inf
        )
        return (self.floor + (1 - self.floor) * share).astype(np.float32)

    def unscale(self, scaled: Floats) -> Floats:
        lowest, span, _ = self.summary
        return lowest + span * (scaled - self.floor) / (1 - self.floor)
