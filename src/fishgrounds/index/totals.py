"""From a fitted model to the index: density summed over the area, and the errors of that sum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import ndtri, softmax

from fishgrounds.geo import Region
from fishgrounds.geo.sphere import Floats
from fishgrounds.index.design import Design, Effects
from fishgrounds.index.laplace import Posterior
from fishgrounds.index.terms import Role

INTERVAL_SDS = float(ndtri(0.975))
"""Half the width of a 95% interval."""


@dataclass(frozen=True)
class Totals:
    """What one fit, or the mean of several, says about each period."""

    density: Floats
    """By period and cell: the CPUE to expect at the records' mean catchability."""
    log_total: Floats
    covariance: Floats
    """Of `log_total`."""
    centre: Floats
    """The centre of gravity: a row of longitudes that do not jump at 180, and one of latitudes."""
    centre_variance: Floats

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        """The mean over several meshes. Their disagreement adds to the errors."""
        centres = np.array([part.centre for part in parts])
        between_meshes = np.cov(_centred_logs(parts), rowvar=False, bias=True)
        centre_variance = np.mean([part.centre_variance for part in parts], axis=0)
        return cls(
            density=reduce(np.add, (part.density for part in parts)) / len(parts),
            log_total=np.mean([part.log_total for part in parts], axis=0),
            covariance=np.mean([part.covariance for part in parts], axis=0) + between_meshes,
            centre=centres.mean(axis=0),
            centre_variance=centre_variance + centres.var(axis=0),
        )

    @property
    def index(self) -> Floats:
        """The totals over their mean."""
        return len(self.log_total) * softmax(self.log_total)

    @property
    def log_se(self) -> Floats:
        """Of the log of `index`. What all periods share cancels, as it does in the index."""
        slopes = np.eye(len(self.log_total)) - softmax(self.log_total)
        return np.sqrt(np.diag(slopes @ self.covariance @ slopes.T))


def error_from_meshes(parts: Sequence[Totals]) -> float:
    """How far the pooled log index typically is from that of endlessly many meshes."""
    variances = _centred_logs(parts).var(axis=0, ddof=1)
    return float(np.sqrt(variances.mean() / len(parts)))


def sum_density(posterior: Posterior, cells: Sequence[pl.DataFrame], to_cells: csr_array) -> Totals:
    """`cells` holds the area for each period: `lon, lat, area_km2` and the density covariates.

    The mean of exp(x) is more than exp of the mode of x, and most where there is least data. To
    first order it is exp(mode) (1 + skew + variance / 2), which is what the epsilon method gives
    (Thorson and Kristensen 2016, Fisheries Research 175). Errors follow by the delta method.
    """
    design = posterior.design
    km2 = cells[0]["area_km2"].to_numpy()
    lon = cells[0]["lon"].to_numpy()
    lat = cells[0]["lat"].to_numpy()
    position = np.stack([Region.around(lon, lat, margin=1).unwrap(lon), lat])

    # A level is known only together with the catchability that goes with it.
    usual = _mean_catchability(design)
    with_usual = posterior.hessian.solve(usual)
    usual_variance = usual.dot(with_usual)

    period_count = len(cells)
    density = np.empty((period_count, len(km2)))
    centre = np.empty((2, period_count))
    gradients = [design.zeros(period_count) for _ in ("total", "lon", "lat")]
    for period, period_cells in enumerate(cells):
        block = design.density_block(period, period_cells, to_cells)
        mode = block.predict(posterior.mode) + usual.dot(posterior.mode)
        skew = block.predict(posterior.skew) + usual.dot(posterior.skew)
        variance = block.variances(posterior.hessian.period_covariance(period).of_block)
        variance += 2 * block.predict(with_usual) + usual_variance
        density[period] = design.mean_cpue * np.exp(mode) * _one_plus(skew + variance / 2)

        shares = km2 * density[period] / (km2 @ density[period])
        centre[:, period] = position @ shares
        slopes = [shares, *(shares * (position - centre[:, [period]]))]
        for gradient, slope in zip(gradients, slopes, strict=True):
            block.add_transposed(slope, gradient.one_set(period))

    covariance, of_lon, of_lat = map(posterior.hessian.covariance_of, gradients)
    centre_variance = np.stack([of_lon.diagonal(), of_lat.diagonal()])
    return Totals(density, np.log(density @ km2), covariance, centre, centre_variance)


def _centred_logs(parts: Sequence[Totals]) -> Floats:
    return np.array([part.log_total - part.log_total.mean() for part in parts])


def _mean_catchability(design: Design) -> Effects:
    """Its dot product with the effects is the mean of the catchability terms over the records."""
    record_count = len(design.catch)
    means = design.transposed(np.full(record_count, 1 / record_count)).coefficients
    weights = design.zeros()
    for term in design.terms:
        if term.role == Role.CATCHABILITY:
            weights.coefficients[design.place_of(term)] = means[design.place_of(term)]
    return weights


def _one_plus(correction: Floats) -> Floats:
    """1 + x, bent below zero so that it stays positive."""
    return np.exp(np.minimum(correction, 0)) + np.maximum(correction, 0)
