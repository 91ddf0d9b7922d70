"""The kinds of variable that an ocean offers: read from grids, read from an index, or derived from others."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import date
from pathlib import PurePath

import numpy as np

from fishgrounds.errors import InputError
from fishgrounds.months import month_name
from fishgrounds.ocean.indices import DELAYS, Index
from fishgrounds.ocean.means import Cells, Series
from fishgrounds.ocean.months import Timing

Advance = Callable[[float], None]
"""Called with the share of the work that is done."""


class Variable(ABC):
    """One column of ocean data."""

    name: str
    units: str
    source: str
    """Where it comes from, in words."""
    timing: Timing
    month_shares: dict[int, float]
    """The months that it has, counted from January 1970, and how much of each its steps cover."""
    delay: int = 0
    """How many months after a month has ended its value becomes known."""

    @property
    def is_climatology(self) -> bool:
        """Whether it is the same every year, and so known for any month, past or future."""
        return self.timing is not Timing.DATED

    @property
    def months(self) -> list[date]:
        """The first day of each month that it has. A climatology has none."""
        return (
            []
            if self.is_climatology
            else np.array(sorted(self.month_shares), dtype="datetime64[M]").tolist()
        )

    def extent(self, cells: Cells) -> np.ndarray:
        """The share of each cell that lies within the data's bounds."""
        return np.ones(len(cells))

    @abstractmethod
    def means(self, cells: Cells, months: np.ndarray, advance: Advance) -> np.ndarray:
        """Values by month and cell, NaN where there are none."""

    def __repr__(self) -> str:
        return f"<{self.name} in {self.units}, {self.timing.words}, from {self.source}>"


class Gridded(Variable):
    def __init__(self, name: str, series: Series) -> None:
        first, files = series.fields[0], {field.source for field in series.fields}
        self.name, self.series = name, series
        self.units = first.units
        self.source = PurePath(first.source).name + (
            f" and {len(files) - 1} more" if len(files) > 1 else ""
        )
        self.timing, self.month_shares = series.timing, series.month_shares

    def extent(self, cells: Cells) -> np.ndarray:
        return self.series.extent(cells)

    def means(self, cells: Cells, months: np.ndarray, advance: Advance) -> np.ndarray:
        return self.series.means(cells, months, advance)[0]


class Indexed(Variable):
    def __init__(self, indices: list[Index]) -> None:
        self.name, self.units, self.timing = indices[0].name, "degree_C", Timing.DATED
        self.source = ", ".join(PurePath(index.source).name for index in indices)
        self.delay = DELAYS[self.name]
        self.values: dict[int, float] = {}
        for index in indices:
            for month, value in index.values.items():
                if self.values.setdefault(month, value) != value:
                    raise InputError(
                        f"{self.source} disagree on {self.name} in {month_name(month)}, as editions of it do. Keep one."
                    )
        self.month_shares = dict.fromkeys(self.values, 1.0)

    def means(self, cells: Cells, months: np.ndarray, advance: Advance) -> np.ndarray:
        values = np.array([self.values.get(month, np.nan) for month in months.tolist()])
        return np.broadcast_to(values[:, None], (len(months), len(cells)))


class Density(Variable):
    """Surface density by TEOS-10, from a cell's mean temperature and salinity."""

    def __init__(self, sst: Variable, sss: Variable) -> None:
        self.name, self.units, self.sst, self.sss = "density", "kg m-3", sst, sss
        self.source = "sst and a climatology of sss" if sss.is_climatology else "sst and sss"
        self.timing = min(sst.timing, sss.timing)
        one, *others = (part.month_shares for part in (sst, sss) if part.timing is self.timing)
        self.month_shares = {
            month: share for month, share in one.items() if all(month in other for other in others)
        }

    def extent(self, cells: Cells) -> np.ndarray:
        return np.minimum(self.sst.extent(cells), self.sss.extent(cells))

    def means(self, cells: Cells, months: np.ndarray, advance: Advance) -> np.ndarray:
        import gsw

        sst = self.sst.means(cells, months, lambda share: advance(share / 2))
        sss = self.sss.means(cells, months, lambda share: advance((1 + share) / 2))
        salinity = gsw.SA_from_SP(
            sss, 0, cells.lon.centres[cells.column], cells.lat.centres[cells.row]
        )
        return gsw.rho_t_exact(salinity, sst, 0)


class HeightAnomaly(Variable):
    """Height less the cell's mean height up to that month. A mean of the whole record would leak the future."""

    LEAST_MONTHS = 12

    def __init__(self, ssh: Variable) -> None:
        self.name, self.units, self.source, self.ssh = "ssha", "m", "ssh less its mean so far", ssh
        self.timing = ssh.timing
        self.month_shares = dict(sorted(ssh.month_shares.items())[self.LEAST_MONTHS - 1 :])

    def extent(self, cells: Cells) -> np.ndarray:
        return self.ssh.extent(cells)

    def means(self, cells: Cells, months: np.ndarray, advance: Advance) -> np.ndarray:
        history = np.union1d(
            [month for month in self.ssh.month_shares if month < months.max()], months
        ).astype(int)
        heights = self.ssh.means(cells, history, advance)
        seen = np.isfinite(heights).cumsum(axis=0)
        usual = np.nancumsum(heights, axis=0) / np.where(seen >= self.LEAST_MONTHS, seen, np.nan)
        return (heights - usual)[np.searchsorted(history, months)]
