"""The Gaussian processes, kept level with a history as it grows."""

import numpy as np

from fishgrounds.forecast.auto.channels import Channels
from fishgrounds.forecast.auto.field import Field
from fishgrounds.forecast.auto.kernels import KERNELS, OCEANIC
from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Integers
from fishgrounds.geo import Grid


class Tracker:
    def __init__(self, channels: Channels, grid: Grid, cells: Integers, first_month: int) -> None:
        self.channels, self.first_month = channels, first_month
        self.fields = {
            name: Field(
                kernel, grid, cells, len(channels.centre) if kernel is OCEANIC else 1, first_month
            )
            for name, kernel in KERNELS.items()
        }
        self._seen: History | None = None

    def can_reach(self, history: History) -> bool:
        """Whether `history` only adds later months to those taken in so far."""
        if self._seen is None:
            return True
        if history.origin < self._seen.origin:
            return False
        then = history.until(self._seen.origin)
        return then.catch.equals(self._seen.catch) and then.others.equals(self._seen.others)

    def catch_up(self, history: History) -> None:
        start = history.rows_before(
            self.first_month if self._seen is None else self._seen.origin + 1
        )
        rows, self._seen = history.catch.slice(start), history
        values = self.channels.read(rows, history.others.slice(start))
        cells, months = rows["cell"].to_numpy(), rows["month_number"].to_numpy()
        effort = rows["effort"].to_numpy() / self.channels.usual_effort
        for month in np.unique(months):
            now = slice(*np.searchsorted(months, [month, month + 1]))
            for field in self.fields.values():
                noise, before = (
                    field.kernel.noise_for(effort[now]),
                    field.believe(cells[now], months[now]),
                )
                working = self.channels.working_values(values[now, : field.channels], before, noise)
                field.observe(int(month), cells[now], working, noise)
