"""The filters against the textbook Gaussian process, which inverts one matrix of all data."""

import numpy as np
import polars as pl
import pytest

from fishgrounds.forecast.auto.field import TILING, Field
from fishgrounds.forecast.auto.kernels import KERNELS, OCEANIC
from fishgrounds.forecast.keys import cell_key, cell_positions
from fishgrounds.geo import Grid

GRID = Grid(1)


def block(across, down):
    lon, lat = np.meshgrid(177.5 + np.arange(across), 0.5 + np.arange(down))
    return (
        pl.DataFrame({"lon": lon.ravel(), "lat": lat.ravel()})
        .select(cell_key(GRID))
        .to_series()
        .to_numpy()
    )


def covariance(kernel, one, other):
    (cells, months), (other_cells, other_months) = one, other
    apart = cell_positions(cells, GRID)[:, None] - cell_positions(other_cells, GRID)
    east, north, lag = (
        np.hypot(apart[..., 0], apart[..., 1]),
        apart[..., 2],
        np.abs(months[:, None] - other_months),
    )
    return sum(
        part.variance
        * np.exp(
            -np.hypot(east / part.east_west_cells, north / part.north_south_cells)
            - lag / part.memory_months
        )
        * np.cos(2 * np.pi * part.cycles_per_year * lag / 12)
        for part in kernel.components
    )


def filtered_and_exact(kernel, laid_over, fished, wanted, months):
    random = np.random.default_rng(0)
    cells, when = np.tile(fished, len(months)), np.repeat(months, len(fished))
    seen = cells, when = tuple(np.array([cells, when])[:, random.random(len(cells)) < 0.6])
    noise = random.uniform(0.05, 0.5, len(cells))
    prior = covariance(kernel, seen, seen) + np.diag(noise)
    values = np.linalg.cholesky(prior) @ random.standard_normal((len(cells), 2))
    targets = wanted, months[-1] + random.integers(1, 13, len(wanted))

    process = Field(kernel, TILING, GRID, laid_over, 2, months[0])
    for month in months:
        process.observe(month, cells[when == month], values[when == month], noise[when == month])
    between = covariance(kernel, seen, targets)
    weights = np.linalg.solve(prior, between)
    return (
        process.posterior(*targets),
        weights.T @ values,
        kernel.variance - (weights * between).sum(axis=0),
    )


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.name)
def test_it_is_exact_with_gaps_late_cells_and_cells_never_seen(kernel):
    cells = block(5, 4)
    posterior, mean, variance = filtered_and_exact(
        kernel, cells[:9], cells[:15], cells, [600, 601, 604, 605, 617, 618]
    )
    np.testing.assert_allclose(posterior.mean, mean, atol=1e-4)
    np.testing.assert_allclose(posterior.variance, variance, atol=1e-4)


def test_tiles_stay_small_and_close_to_the_exact_answer():
    cells = block(26, 16)
    posterior, mean, variance = filtered_and_exact(
        OCEANIC, cells[:380], cells[:400], cells, [600, 601, 602, 603]
    )
    assert np.sqrt(np.mean((posterior.mean - mean) ** 2)) < 0.1 * np.sqrt(variance.mean())
    np.testing.assert_allclose(posterior.variance, variance, rtol=0.1)

    tiles = Field(OCEANIC, TILING, GRID, block(60, 40), 1, 600)._tiles
    assert max(len(tile.members) for tile in tiles) < 1.2 * TILING.observed_cells
