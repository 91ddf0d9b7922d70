"""What each published model is told about a cell-month."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import polars as pl

from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Floats, Integers
from fishgrounds.forecast.published.training import Inputs
from fishgrounds.geo import Region
from fishgrounds.geo.sphere import wrap_longitude

PAST_YEARS, PAST_MONTHS = 3, 12
_MOST_REFERENCE_CELLS = 400

Order = Literal["lon-first", "lat-first"]
Sea = Callable[[Integers, Integers, bool], Floats]
"""`KnownOcean.observed` or `KnownOcean.expected`."""


@dataclass(frozen=True)
class Design:
    variables: tuple[str, ...]
    """The ocean inputs. A model goes without those that the data lacks."""
    floor: float
    """Inputs and CPUE are scaled from this to 1."""
    fill: Literal["mean", "plane"]
    """What stands in a gap: that month's mean, or its regression on position."""
    has_year: bool = False
    cell_as: Literal["mean", "squares", "strips"] = "mean"
    """One value, one for each 1 degree square, or one for each line of squares."""
    order: Order = "lon-first"
    past: Literal["years", "months"] | None = None
    """Earlier CPUE: the same month of earlier years, or the newest months."""


@dataclass(frozen=True, eq=False)
class Waters:
    """What a model keeps of the place where it was trained."""

    variables: list[str]
    middle: float
    """Longitudes are counted from here, so that 180 is no seam."""
    reference: pl.DataFrame
    """`cell, lon, lat` of the cells that gaps are filled from. The rows being asked about never are."""

    @classmethod
    def of(cls, design: Design, history: History, rows: pl.DataFrame) -> Self:
        cells = rows.select("cell", "lon", "lat").unique().sort("cell")
        region, given = (
            Region.around(cells["lon"], cells["lat"], 0.5),
            history.ocean.names if history.ocean else [],
        )
        reference = cells.gather_every(math.ceil(len(cells) / _MOST_REFERENCE_CELLS))
        return cls(
            [name for name in design.variables if name in given],
            region.west + region.width / 2,
            reference,
        )


def describe(
    design: Design, waters: Waters, history: History, rows: pl.DataFrame, sea: Sea | None
) -> Inputs:
    """Unscaled inputs for rows of `month_number, cell, lon, lat, lead`.

    The first block has year, month, longitude, latitude, the ocean and earlier years, or those that the design asks
    for. Its axes are row, square (if any) and channel.
    """
    months = rows["month_number"].to_numpy()
    places = _places(design, waters, history, rows)

    def on_each_square(columns: Floats) -> Floats:
        return np.broadcast_to(columns[:, None], (*places.shape[:2], columns.shape[1]))

    # Nothing is known of later years' trend, so the year stops at the origin's.
    calendar = np.column_stack([np.minimum(months, history.origin) // 12 + 1970, months % 12 + 1])
    channels = [on_each_square(calendar[:, 0 if design.has_year else 1 :]), places]
    if sea is not None and waters.variables:
        channels.append(_ocean(design, waters, history, rows, sea))
    if design.past == "years":
        channels.append(on_each_square(_earlier_years(history, rows)))
    block = _arranged(np.concatenate(channels, axis=-1, dtype=np.float32), design)
    return (block, _newest_months(history, rows)) if design.past == "months" else (block,)


def _places(design: Design, waters: Waters, history: History, rows: pl.DataFrame) -> Floats:
    """Longitude and latitude by row and square, with the squares in the ocean's order: eastward, then northward."""
    side = 1 if design.cell_as == "mean" else math.ceil(history.grid.size)
    steps = ((np.arange(side) + 0.5) / side - 0.5) * history.grid.size
    centres = np.column_stack(
        [wrap_longitude(rows["lon"].to_numpy() - waters.middle), rows["lat"].to_numpy()]
    )
    return centres[:, None] + np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def _arranged(block: Floats, design: Design) -> Floats:
    if design.cell_as == "mean":
        return block[:, 0]
    side = math.isqrt(block.shape[1])
    lines = block.reshape(len(block), side, side, -1)
    lines = lines.swapaxes(1, 2) if design.order == "lon-first" else lines
    return lines.mean(axis=2) if design.cell_as == "strips" else lines.reshape(block.shape)


def _ocean(
    design: Design, waters: Waters, history: History, rows: pl.DataFrame, sea: Sea
) -> Floats:
    """By row, square and variable. A gap is left only where the whole month has none of that variable."""
    assert history.ocean is not None
    chosen = [history.ocean.names.index(name) for name in waters.variables]

    def read(cells: pl.DataFrame, months: Integers) -> Floats:
        values = sea(cells["cell"].to_numpy(), months, design.cell_as != "mean")[..., chosen]
        return values.reshape(len(cells), -1, len(chosen))

    def terms(cells: pl.DataFrame) -> Floats:
        places = _places(design, waters, history, cells)
        return np.insert(places, 0, 1, axis=-1)[..., : 3 if design.fill == "plane" else 1]

    months, reference = rows["month_number"].to_numpy(), waters.reference
    values, own_terms, reference_terms = read(rows, months), terms(rows), terms(reference)
    for month in np.unique(months[np.isnan(values).any(axis=(1, 2))]):
        around, now = read(reference, np.full(len(reference), month)), months == month
        values[now] = fill_gaps(values[now], own_terms[now], around, reference_terms)
    return values


def fill_gaps(values: Floats, terms: Floats, around: Floats, around_terms: Floats) -> Floats:
    """Fill each variable (the last axis) from its regression on the terms in `around`, within the range seen there."""
    filled = values.copy()
    for variable in range(values.shape[-1]):
        is_gap, is_known = np.isnan(values[..., variable]), ~np.isnan(around[..., variable])
        if is_gap.any() and is_known.any():
            known = around[is_known, variable]
            coefficients = np.linalg.lstsq(around_terms[is_known], known)[0]
            filled[is_gap, variable] = np.clip(
                terms[is_gap] @ coefficients, known.min(), known.max()
            )
    return filled


def _earlier_years(history: History, rows: pl.DataFrame) -> Floats:
    """The newest known CPUEs for that month of the year, then whether the cell was fished in each."""
    years_back = -(-rows["lead"].to_numpy()[:, None] // 12) + np.arange(PAST_YEARS)
    cpue = _cpue_before(history, rows, 12 * years_back)
    return np.hstack([cpue, ~np.isnan(cpue)])


def _newest_months(history: History, rows: pl.DataFrame) -> Floats:
    """By row and month, oldest first: CPUE, whether there was one, its age, and how like the target its season is."""
    ages = rows["lead"].to_numpy()[:, None] + np.arange(PAST_MONTHS)[::-1]
    cpue = _cpue_before(history, rows, ages)
    return np.stack([cpue, ~np.isnan(cpue), np.log(ages), np.cos(2 * np.pi * ages / 12)], axis=-1)


def _cpue_before(history: History, rows: pl.DataFrame, ages: Integers) -> Floats:
    months = rows["month_number"].to_numpy()[:, None] - ages
    return history.cpue_at(rows["cell"].to_numpy().repeat(ages.shape[1]), months.ravel()).reshape(
        ages.shape
    )
