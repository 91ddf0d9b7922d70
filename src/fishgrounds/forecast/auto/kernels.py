"""What the Gaussian processes believe about a stock before they see it.

Variances are shares of the data's own, distances are in cells and memories in months.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist

from fishgrounds.forecast.keys import Floats, Integers

_LEAST_CORRELATION = 1e-6  # keeps products clear of subnormal floats, which are slow


@dataclass(frozen=True)
class Component:
    """A field whose correlation falls exponentially with distance and with time."""

    variance: float
    east_west: float
    north_south: float
    memory: float
    cycles_a_year: int = 0


@dataclass(frozen=True)
class Kernel:
    """A sum of components, seen through noise. A cyclic component takes two states: a cosine's and a sine's."""

    components: tuple[Component, ...]
    noise: float
    noise_at_usual_effort: float
    """A second noise, which is inversely proportional to effort."""

    @cached_property
    def states(self) -> list[tuple[Component, float]]:
        """Each state's component and phase."""
        return [
            (part, phase)
            for part in self.components
            for phase in ((0, np.pi / 2) if part.cycles_a_year else (0,))
        ]

    @property
    def variance(self) -> float:
        return sum(part.variance for part in self.components)

    def noise_for(self, relative_effort: Floats) -> Floats:
        return self.noise + self.noise_at_usual_effort / relative_effort

    def covariance(self, places: Floats, other_places: Floats) -> Floats:
        """By state, place and other place."""
        between = {}
        for part in self.components:
            reach = np.array([part.east_west, part.east_west, part.north_south])
            correlation = np.exp(-cdist(places / reach, other_places / reach)) + _LEAST_CORRELATION
            between[part] = part.variance * correlation
        return np.array([between[part] for part, _ in self.states])

    def loadings(self, months: Integers | int) -> Floats:
        """How much each state counts in each month."""
        cycles, phases, _ = self._by_state
        return np.cos(np.multiply.outer(months % 12, cycles) * (2 * np.pi / 12) - phases)

    def persistence(self, months: Integers | int) -> Floats:
        """How much of each state is left after so many months."""
        return np.exp(-np.divide.outer(months, self._by_state[2]))

    @cached_property
    def _by_state(self) -> Floats:
        return np.array([(part.cycles_a_year, phase, part.memory) for part, phase in self.states]).T


# Set by forecast error in 2007-2012 on five Pacific longline stocks. Kernels fitted to each stock by likelihood
# forecast worse: heavy tails mislead it.
OCEANIC = Kernel(
    (
        Component(0.45, 14, 5, memory=300),
        Component(0.1, 10, 2.5, memory=300, cycles_a_year=1),
        Component(0.02, 6, 1.6, memory=180, cycles_a_year=2),
        Component(0.045, 10, 3, memory=7),
        Component(0.07, 3, 1.5, memory=1.5),
        Component(0.011, 1, 0.7, memory=30),
    ),
    noise=0.03,
    noise_at_usual_effort=0.04,
)

# Small cells, or a rare species: each report is mostly luck, and only an average over many cells says anything.
NOISY = Kernel(
    (
        Component(0.3, 10, 10, memory=200),
        Component(0.06, 20, 20, memory=200, cycles_a_year=1),
        Component(0.04, 10, 10, memory=4),
    ),
    noise=0.3,
    noise_at_usual_effort=0.3,
)

# Banks and reefs: a good cell says little about the next one.
PATCHY = Kernel(
    (
        Component(0.5, 2, 2, memory=200),
        Component(0.08, 3, 3, memory=200, cycles_a_year=1),
        Component(0.08, 2, 2, memory=4),
    ),
    noise=0.08,
    noise_at_usual_effort=0.12,
)

KERNELS = {"oceanic": OCEANIC, "noisy": NOISY, "patchy": PATCHY}
