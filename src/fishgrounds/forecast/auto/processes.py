"""The first stage: a Gaussian process for each kernel, updated as a history grows."""

from collections.abc import Sequence

import numpy as np

from fishgrounds.forecast.auto.channels import Channels
from fishgrounds.forecast.auto.field import Field, Tiling
from fishgrounds.forecast.auto.kernels import Kernel
from fishgrounds.forecast.history import History
from fishgrounds.forecast.keys import Integers, cells_and_months
from fishgrounds.geo import Grid


class GaussianProcesses:
    """`fields` has one for each kernel. The first follows every channel, and the others one."""

    def __init__(
        self,
        kernels: Sequence[Kernel],
        tiling: Tiling,
        channels: Channels,
        grid: Grid,
        cells: Integers,
        first_month: int,
    ) -> None:
        self.channels = channels
        self.first_month = first_month
        main_kernel, *other_kernels = kernels
        self.fields = [
            Field(main_kernel, tiling, grid, cells, len(channels.names), first_month),
            *(Field(kernel, tiling, grid, cells, 1, first_month) for kernel in other_kernels),
        ]
        self._observed: History | None = None

    def can_update_to(self, history: History) -> bool:
        """Whether `history` only adds later months to those observed so far."""
        observed = self._observed
        if observed is None:
            return True
        if history.origin < observed.origin:
            return False
        overlap = history.until(observed.origin)
        return overlap.catch.equals(observed.catch) and overlap.others.equals(observed.others)

    def update_to(self, history: History) -> None:
        """Observe the months of `history` that are new, oldest first."""
        first_new_month = self.first_month if self._observed is None else self._observed.origin + 1
        first_new_row = history.rows_before(first_new_month)
        rows = history.catch.slice(first_new_row)
        values = self.channels.scaled_values(rows, history.others.slice(first_new_row))
        cells, months = cells_and_months(rows)
        relative_effort = rows["effort"].to_numpy() / self.channels.median_effort
        self._observed = history

        for month in np.unique(months):
            in_month = slice(*np.searchsorted(months, [month, month + 1]))
            for field in self.fields:
                reported = values[in_month, : field.channel_count]
                noise = field.kernel.report_variance(relative_effort[in_month])
                predicted = field.posterior(cells[in_month], months[in_month])
                working = self.channels.working_values(reported, predicted, noise)
                field.observe(int(month), cells[in_month], working, noise)
