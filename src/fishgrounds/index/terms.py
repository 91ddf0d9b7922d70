"""The terms of the model besides its fields: categories, the season and smooth curves."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.interpolate import BSpline
from scipy.sparse import csr_array, diags_array

from fishgrounds.arguments import Argument
from fishgrounds.geo.sphere import Floats
from fishgrounds.index.mesh import fixed_width_rows
from fishgrounds.index.outliers import plausible_range
from fishgrounds.months import MONTHS_PER_YEAR

SEASON = "season"
"""The name of the term, and of its column: the share of the year that has passed."""
LABEL_TERMS = ("vessel", "fleet", "gear", "set_type")
"""Categories that enter the model unasked, where the table has them."""

_CATEGORY_SD = 3.0  # in logs: so wide that it only keeps a vessel that caught nothing finite
_CURVE_SD = 10.0
_DEGREE = 3
_SEASON_SEGMENTS = 12
_CURVE_SEGMENTS = 10
_STRETCHES = 15
_CURVE_TAIL = 0.001  # beyond this share of the records at each end, a curve stays level
_PINNED = 1e4  # the precision that holds a curve's mean coefficient at zero


class Role(StrEnum):
    CATCHABILITY = "catchability"
    """It changes how much of what is there gets caught, so the index leaves it out."""
    DENSITY = "density"
    """It changes how much is there, so the index sums it over the area."""


@dataclass(frozen=True, eq=False)
class Term:
    """A column's effect on the log of CPUE, which is `basis(values) @ coefficients`.

    The coefficients are normal, with the precision `ridge + roughness / sd^2`. The fit chooses sd.
    """

    name: str
    role: Role

    @property
    def size(self) -> int:
        raise NotImplementedError

    def basis(self, values: pl.Series) -> csr_array:
        raise NotImplementedError

    def free_part(self, values: pl.Series) -> csr_array:
        """The columns whose effect the prior hardly limits, so that the data must."""
        raise NotImplementedError

    def groups(self, values: pl.Series) -> pl.DataFrame:
        """For showing the effect: each record's group `number` and `level`, and its `value`."""
        raise NotImplementedError

    @property
    def how_to_leave_out(self) -> str:
        if self.name in (*LABEL_TERMS, SEASON):
            return f"add {Argument('ignore', self.name)}"
        return "leave that term out"

    def ridge(self) -> Floats:
        return np.eye(self.size) / _CURVE_SD**2 + _PINNED / self.size**2

    def roughness(self) -> Floats | None:
        return None


@dataclass(frozen=True, eq=False)
class Categories(Term):
    """A free effect for each value, such as each vessel.

    They are not drawn towards a common mean. That would pass the gain from better vessels, as they
    replace worse ones, to the years.
    """

    levels: tuple[str, ...]

    @classmethod
    def of(cls, values: pl.Series) -> Self:
        return cls(values.name, Role.CATCHABILITY, tuple(values.unique().sort()))

    @property
    def size(self) -> int:
        return len(self.levels)

    def basis(self, values: pl.Series) -> csr_array:
        return indicators(self._numbers(values), self.size)

    def free_part(self, values: pl.Series) -> csr_array:
        return self.basis(values)

    def groups(self, values: pl.Series) -> pl.DataFrame:
        return _groups(self._numbers(values), level=values)

    def ridge(self) -> Floats:
        return np.eye(self.size) / _CATEGORY_SD**2

    def _numbers(self, values: pl.Series) -> NDArray[np.integer]:
        return values.cast(pl.Enum(self.levels)).to_physical().to_numpy()


@dataclass(frozen=True, eq=False)
class Curve(Term):
    """A cubic spline with a penalty on second differences (Eilers and Marx 1996)."""

    lowest: float
    highest: float

    @classmethod
    def of(cls, values: pl.Series, role: Role) -> Self:
        """Stray values do not widen its span, which would leave the rest on one segment."""
        numbers = values.to_numpy()
        least, most = plausible_range(numbers)
        plausible = numbers[(numbers >= least) & (numbers <= most)]
        lowest, highest = np.quantile(plausible, [_CURVE_TAIL, 1 - _CURVE_TAIL])
        if lowest == highest:
            return cls(values.name, role, numbers.min(), numbers.max())
        return cls(values.name, role, lowest, highest)

    @property
    def size(self) -> int:
        return _CURVE_SEGMENTS + _DEGREE

    def basis(self, values: pl.Series) -> csr_array:
        return _splines(self._share(values), _CURVE_SEGMENTS)

    def free_part(self, values: pl.Series) -> csr_array:
        return csr_array(self._share(values)[:, None])

    def groups(self, values: pl.Series) -> pl.DataFrame:
        stretch = np.minimum(self._share(values) * _STRETCHES, _STRETCHES - 1).astype(int)
        return _groups(stretch, value=values)

    def roughness(self) -> Floats:
        differences = np.diff(np.eye(self.size), n=2, axis=0)
        return differences.T @ differences

    def _share(self, values: pl.Series) -> Floats:
        return np.clip((values.to_numpy() - self.lowest) / (self.highest - self.lowest), 0, 1)


@dataclass(frozen=True, eq=False)
class Season(Term):
    """A curve over the year whose ends meet. A record of a whole year has the mean effect, 0."""

    name: str = SEASON
    role: Role = Role.CATCHABILITY

    @property
    def size(self) -> int:
        return _SEASON_SEGMENTS

    def basis(self, values: pl.Series) -> csr_array:
        splines = _splines(values.fill_null(0).to_numpy(), _SEASON_SEGMENTS)
        wrapped = (splines.data, splines.indices % self.size, splines.indptr)
        has_season = diags_array(values.is_not_null().to_numpy().astype(float))
        return has_season @ csr_array(wrapped, shape=(len(values), self.size))

    def free_part(self, values: pl.Series) -> csr_array:
        angle = 2 * np.pi * values.to_numpy()
        return csr_array(np.nan_to_num(np.column_stack([np.cos(angle), np.sin(angle)])))

    def groups(self, values: pl.Series) -> pl.DataFrame:
        """Each month, by its number. Records of whole years come first, with no value."""
        month = (values * MONTHS_PER_YEAR).floor() + 1
        return _groups(month.fill_null(0).to_numpy(), value=month)

    def roughness(self) -> Floats:
        same = np.eye(self.size)
        differences = np.roll(same, 1, axis=1) - 2 * same + np.roll(same, -1, axis=1)
        return differences.T @ differences


def indicators(numbers: NDArray[np.integer], count: int) -> csr_array:
    """A row for each number, with a 1 in that column."""
    return fixed_width_rows(numbers[:, None], np.ones((len(numbers), 1)), count)


def _groups(
    number: NDArray[np.number], level: pl.Series | None = None, value: pl.Series | None = None
) -> pl.DataFrame:
    groups = pl.DataFrame({"number": number}).with_columns(level=level, value=value)
    return groups.cast({"level": pl.String, "value": pl.Float64})


def _splines(share: Floats, segments: int) -> csr_array:
    """Evenly spaced B-splines at places from 0 to 1."""
    breaks = np.arange(-_DEGREE, segments + _DEGREE + 1) / segments
    return BSpline.design_matrix(share, breaks, _DEGREE, extrapolate=True)
