"""Min-max scaling, fitted to training rows only."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fishgrounds.forecast.keys import Floats


@dataclass(frozen=True)
class Scaler:
    """Takes each channel (the last axis) from its training range to [`floor`, 1].

    A gap becomes the training mean.

    >>> Scaler.fit(np.array([[10.0], [30.0]]), floor=0.5).scale(np.array([10.0, np.nan, 30.0]))
    array([0.5 , 0.75, 1.  ], dtype=float32)
    """

    lowest: list[float]
    span: list[float]
    mean: list[float]
    floor: float

    @classmethod
    def fit(cls, values: Floats, floor: float) -> Self:
        by_channel = values.reshape(-1, values.shape[-1]).astype(float)
        known = np.ma.masked_invalid(by_channel)
        return cls(
            lowest=known.min(axis=0).filled(0).tolist(),
            span=known.ptp(axis=0).filled(0).tolist(),
            mean=known.mean(axis=0).filled(0).tolist(),
            floor=floor,
        )

    def scale(self, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), self.mean, values)
        # A channel that never varied has taught nothing, so it is held at the floor.
        divisors = [span if span > 0 else np.inf for span in self.span]
        share = (filled - self.lowest) / divisors
        return (self.floor + (1 - self.floor) * share).astype(np.float32)

    def unscale(self, scaled: Floats) -> Floats:
        return self.lowest + np.array(self.span) * (scaled - self.floor) / (1 - self.floor)
