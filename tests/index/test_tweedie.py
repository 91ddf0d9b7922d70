import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from fishgrounds.index.tweedie import CatchSizes, Tweedie

CASES = [Tweedie(2.0, 1.5), Tweedie(0.5, 1.1), Tweedie(0.02, 1.95), Tweedie(30.0, 1.7)]
COUNTS = np.arange(1, 6000)[:, None]


def plain_mixture(tweedie, mean):
    """The Poisson chance of each number of amounts, and the gamma distribution of their sum."""
    power = tweedie.power
    rate = mean ** (2 - power) / (tweedie.dispersion * (2 - power))
    scale = tweedie.dispersion * (power - 1) * mean ** (power - 1)
    return stats.poisson(rate), stats.gamma(COUNTS * (2 - power) / (power - 1), scale=scale)


@pytest.mark.parametrize("tweedie", CASES)
def test_the_likelihood_is_that_of_a_poisson_sum_of_gammas(tweedie):
    random = np.random.default_rng(0)
    mean = random.lognormal(0, 1, 60)
    catch = tweedie.draw(mean, random)
    poisson, gamma = plain_mixture(tweedie, mean)
    if_any = logsumexp(poisson.logpmf(COUNTS) + gamma.logpdf(np.where(catch, catch, 1)), axis=0)
    expected = np.where(catch > 0, if_any, poisson.logpmf(0)).sum()

    series = CatchSizes.of(catch).series_sum(tweedie)
    found = series.value - tweedie.loss(catch, np.log(mean)).value.sum()
    assert found == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("tweedie", CASES)
def test_the_cumulative_chance_is_that_of_the_mixture(tweedie):
    mean = np.array([0.1, 1.0, 1.0, 8.0])
    catch = np.array([0.0, 0.9, 1.3, 7.0])
    poisson, gamma = plain_mixture(tweedie, mean)
    expected = poisson.pmf(0) + (poisson.pmf(COUNTS) * gamma.cdf(catch)).sum(axis=0)
    assert tweedie.cumulative(catch, mean) == pytest.approx(expected, abs=1e-8)


def test_residuals_are_standard_normal_only_under_the_right_model():
    random = np.random.default_rng(1)
    mean = random.lognormal(0, 1, 2000)
    catch = Tweedie(2.0, 1.5).draw(mean, random)
    assert stats.kstest(Tweedie(2.0, 1.5).residuals(catch, mean, random), "norm").pvalue > 0.05
    assert stats.kstest(Tweedie(1.0, 1.5).residuals(catch, mean, random), "norm").pvalue < 1e-6
