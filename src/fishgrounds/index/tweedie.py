"""The Tweedie distribution of catches: a Poisson number of gamma amounts, which may be none.

With mean mu, dispersion phi and a power p between 1 and 2, the variance is phi mu^p, and

    -log f(y) = [mu^(2-p) / (2-p) + y mu^(1-p) / (p-1)] / phi - log a(y, phi, p).

The first part is called the loss here. The second does not depend on the mean: it is 0 for a
catch of 0, and otherwise a series (Dunn and Smyth 2005, Statistics and Computing 15).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import digamma, gammainc, gammaln, logsumexp, ndtri, softmax

from fishgrounds.geo.sphere import Floats

_SERIES_TERMS = 96
_SERIES_REACH_SDS = 7  # to each side of the largest term
_TABLE_NODES = 1024
_LEAST_PROBABILITY = 1e-9


@dataclass(frozen=True)
class Loss:
    """Each record's loss, and its derivatives with respect to the log of the mean."""

    log_mean: Floats
    expected: Floats
    """mu^(2-p) / phi."""
    observed: Floats
    """y mu^(1-p) / phi."""
    power: float

    @property
    def value(self) -> Floats:
        return self.expected / (2 - self.power) + self.observed / (self.power - 1)

    @property
    def slope(self) -> Floats:
        return self.expected - self.observed

    @property
    def curvature(self) -> Floats:
        """Always positive, so a model has only one mode."""
        return (2 - self.power) * self.expected + (self.power - 1) * self.observed

    @property
    def third_derivative(self) -> Floats:
        return (2 - self.power) ** 2 * self.expected - (self.power - 1) ** 2 * self.observed


@dataclass(frozen=True)
class Tweedie:
    dispersion: float
    power: float

    @property
    def shape(self) -> float:
        """Of each gamma amount."""
        return (2 - self.power) / (self.power - 1)

    def loss(self, catch: Floats, log_mean: Floats) -> Loss:
        expected = np.exp((2 - self.power) * log_mean) / self.dispersion
        observed = catch * np.exp((1 - self.power) * log_mean) / self.dispersion
        return Loss(log_mean, expected, observed, self.power)

    def amounts(self, mean: Floats) -> Floats:
        """The expected number of gamma amounts in a catch of this mean."""
        return mean ** (2 - self.power) / (self.dispersion * (2 - self.power))

    def chance_of_zero(self, mean: Floats) -> Floats:
        """
        >>> Tweedie(dispersion=2.0, power=1.5).chance_of_zero(np.array([1.0])).round(4)
        array([0.3679])
        """
        return np.exp(-self.amounts(mean))

    def draw(self, mean: Floats, random: np.random.Generator) -> Floats:
        rate = self.amounts(mean)
        return random.gamma(self.shape * random.poisson(rate), mean / (rate * self.shape))

    def cumulative(self, catch: Floats, mean: Floats) -> Floats:
        """The chance of a catch no larger than this."""
        rate = self.amounts(mean)
        counts, _ = _counts_around(rate, np.sqrt(rate))
        chances = softmax(counts * np.log(rate)[:, None] - gammaln(counts + 1), axis=1)
        scaled_catch = catch * rate * self.shape / mean
        if_any = (chances * gammainc(counts * self.shape, scaled_catch[:, None])).sum(axis=1)
        if_none = self.chance_of_zero(mean)
        return if_none + (1 - if_none) * if_any

    def residuals(self, catch: Floats, mean: Floats, random: np.random.Generator) -> Floats:
        """Randomised quantile residuals (Dunn and Smyth 1996): normal, if the model fits."""
        chance = self.cumulative(catch, mean)
        chance = np.where(catch == 0, chance * random.random(len(catch)), chance)
        return ndtri(np.clip(chance, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))


@dataclass(frozen=True)
class SeriesSum:
    """The sum of log a(y, phi, p) over all catches, and its derivatives."""

    value: float
    by_log_dispersion: float
    by_power: float


@dataclass(frozen=True)
class CatchSizes:
    """The positive catches, summarised so that the series costs the same for any number of them.

    log a is n / (p-1), with n = y^(2-p) / (phi (2-p)), plus a remainder that is nearly linear in
    log y. The first part is summed exactly, and the remainder is interpolated between nodes.
    """

    log_catch: Floats
    nodes: Floats
    """Evenly spaced logs of catches."""
    weights: Floats
    """How many catches each node stands for."""

    @classmethod
    def of(cls, catch: Floats) -> Self:
        log_catch = np.log(catch[catch > 0])
        nodes = np.linspace(log_catch.min() - 0.01, log_catch.max() + 0.01, _TABLE_NODES)
        place = (log_catch - nodes[0]) / (nodes[1] - nodes[0])
        below = place.astype(int)
        share_above = place - below
        weights = np.zeros(_TABLE_NODES)
        weights += np.bincount(below, 1 - share_above, _TABLE_NODES)
        weights += np.bincount(below + 1, share_above, _TABLE_NODES)
        return cls(log_catch, nodes[weights > 0], weights[weights > 0])

    def series_sum(self, tweedie: Tweedie) -> SeriesSum:
        remainders = _log_series(self.nodes, tweedie) - _leading_part(self.nodes, tweedie)
        sums = remainders @ self.weights + _leading_part(self.log_catch, tweedie).sum(axis=1)
        return SeriesSum(*sums)


def _leading_part(log_catch: Floats, tweedie: Tweedie) -> Floats:
    """n / (p-1) and its derivatives, as rows in the order of `SeriesSum`."""
    power = tweedie.power
    value = tweedie.amounts(np.exp(log_catch)) / (power - 1)
    by_power = value * (1 / (2 - power) - 1 / (power - 1) - log_catch)
    return np.stack([value, -value, by_power])


def _log_series(log_catch: Floats, tweedie: Tweedie) -> Floats:
    """log a and its derivatives, as rows in the order of `SeriesSum`.

    a = (1/y) sum over j >= 1 of z^j / (j! Gamma(j s)), where s is the gamma shape and
    z = y^s / [(p-1)^s (2-p) phi^(1+s)].
    """
    power = tweedie.power
    shape = tweedie.shape
    log_ratio = log_catch - np.log((power - 1) * tweedie.dispersion)
    log_z = shape * log_ratio - np.log((2 - power) * tweedie.dispersion)

    largest_at = tweedie.amounts(np.exp(log_catch))
    counts, stride = _counts_around(largest_at, np.sqrt(largest_at * (power - 1)))
    log_terms = counts * log_z[:, None] - gammaln(counts + 1) - gammaln(counts * shape)
    log_sum = logsumexp(log_terms, axis=1)
    weighted_counts = counts * np.exp(log_terms - log_sum[:, None])
    mean_count = weighted_counts.sum(axis=1)

    shape_by_power = -1 / (power - 1) ** 2
    log_z_by_power = shape_by_power * log_ratio - shape / (power - 1) + 1 / (2 - power)
    gamma_by_shape = (weighted_counts * digamma(counts * shape)).sum(axis=1)
    value = log_sum + np.log(stride) - log_catch
    by_log_dispersion = -(1 + shape) * mean_count
    by_power = mean_count * log_z_by_power - shape_by_power * gamma_by_shape
    return np.stack([value, by_log_dispersion, by_power])


def _counts_around(centre: Floats, spread: Floats) -> tuple[Floats, Floats]:
    """For each bell-shaped series, the counts from 1 up at which to sum it, and their stride.

    A wide bell is smooth, so every k-th term, taken k times, gives the same sum.
    """
    reach = _SERIES_REACH_SDS * spread
    stride = np.maximum(np.ceil(2 * reach / _SERIES_TERMS), 1)
    first = np.maximum(np.floor(centre - stride * _SERIES_TERMS / 2), 1)
    return first[:, None] + stride[:, None] * np.arange(_SERIES_TERMS), stride
