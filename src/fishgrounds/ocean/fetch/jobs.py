"""What one product still needs, and getting it."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fishgrounds.errors import InputError
from fishgrounds.geo import Region
from fishgrounds.ocean import means
from fishgrounds.ocean.fetch.copernicus import explained, open_copernicus
from fishgrounds.ocean.fetch.erddap import open_erddap
from fishgrounds.ocean.fetch.products import Product, Service
from fishgrounds.ocean.fetch.store import Store, save_index
from fishgrounds.ocean.fields import fields_in
from fishgrounds.ocean.files import LARGEST_INDEX
from fishgrounds.ocean.indices import Index, parse_index
from fishgrounds.ocean.months import Timing
from fishgrounds.ocean.quantities import parse_variable
from fishgrounds.web import BusyError, DownloadError, download

BYTES_PER_VALUE = 4


@dataclass
class Job:
    """The months asked of one product. Those in none of these groups are not published."""

    product: Product
    kept: list[int] = field(default_factory=list)
    """Saved by an earlier run."""
    due: list[int] = field(default_factory=list)
    fetched: list[int] = field(default_factory=list)
    size: int = 0
    """Bytes to download, before compression."""

    def run(self, advance: Callable[[float], None]) -> None:
        """Download what is due, and tell `advance` the share that is done."""


def plan(product: Product, region: Region, months: range, folder: Path, scratch: Path) -> Job:
    """Find what is due. This asks the service for descriptions and axes, but not yet for grids."""
    if product.service is Service.INDEX:
        return _IndexJob(product, months, folder, scratch)
    store = Store(folder, product, region)
    kept = sorted(store.months().intersection(months))
    return (
        Job(product, kept) if len(kept) == len(months) else _GridJob(store, months, kept, scratch)
    )


class _IndexJob(Job):
    def __init__(self, product: Product, months: range, folder: Path, scratch: Path) -> None:
        self.product, self.folder = product, folder
        self.index = download(product.dataset, scratch, LARGEST_INDEX, self._parse)
        super().__init__(
            product, due=[m for m in months if m in self.index.values], size=scratch.stat().st_size
        )

    def _parse(self, path: Path) -> Index:
        source = self.product.source
        try:
            index = parse_index(
                path.read_text("utf-8", "replace"), "its reply", source.rpartition("/")[2]
            )
        except InputError as error:
            raise BusyError(str(error).split(". ")[0]) from error
        if index is None or index.name != self.product.name:
            raise DownloadError(
                f"{source}: is not NOAA's Niño 3.4 index. Name its address with --source nino34=URL."
            )
        return index

    def run(self, advance: Callable[[float], None]) -> None:
        save_index(self.folder, self.product, self.index)
        self.fetched = self.due


class _GridJob(Job):
    def __init__(self, store: Store, months: range, kept: list[int], scratch: Path) -> None:
        super().__init__(store.product, kept)
        product, self.store = store.product, store
        is_erddap = product.service is Service.ERDDAP
        dataset = (
            open_erddap(product, scratch) if is_erddap else open_copernicus(product, store.region)
        )
        grids = fields_in(
            dataset[[product.variable]], product.source, {product.name: product.variable}
        )
        if not grids or grids[0].steps.timing is not Timing.DATED:
            raise InputError(
                f"{product.source}: is not a grid with dates. Save it as NetCDF for --ocean instead."
            )
        depths = {name: parse_variable(name)[1] for name in product.variables}
        if lacking := [name for name, depth in depths.items() if not grids[0].levels_at(depth)]:
            raise InputError(
                f"{product.source}: its levels cannot give {', '.join(lacking)}. Use another --source."
            )
        self.units = grids[0].units
        self.series = {name: means.Series(grids, depth) for name, depth in depths.items()}

        tile = self.series[product.variables[0]].tiles[0]
        if not (pixels := tile.pixels_under(store.cells)):
            raise InputError(
                f"{product.source}: does not reach the region {store.region}. Use another --source."
            )
        published = tile.steps["month"].to_numpy()
        last_stamp, last_month, last_share = tile.steps.select("stamp", "month", "share").row(-1)
        # A month that is still being filled would be saved short and never asked for again.
        open_month = min(
            last_month + (last_stamp + last_share > last_month + 0.99),
            np.datetime64("now", "M").astype(int),
        )
        self.due = sorted(
            month
            for month in set(published.tolist()).intersection(months) - {*kept}
            if month < open_month
        )
        steps, levels = (
            np.isin(published, self.due).sum(),
            sum(len(grids[0].levels_at(d)) for d in depths.values()),
        )
        self.size = int(BYTES_PER_VALUE * pixels * steps * levels)
        self.months_at_once = max(means.BLOCK * len(self.due) // max(pixels * steps, 1), 1)

    def run(self, advance: Callable[[float], None]) -> None:
        due, done = np.array(self.due, dtype=int), 0
        for year in np.unique(due // 12):
            in_year = due[due // 12 == year]
            for start in range(0, len(in_year), self.months_at_once):
                batch = in_year[start : start + self.months_at_once]
                self._fetch(batch)
                done += len(batch)
                advance(done / len(due))

    def _fetch(self, months: np.ndarray) -> None:
        with (
            explained(self.product) if self.product.service is Service.COPERNICUS else nullcontext()
        ):
            values = {
                name: series.means(self.store.cells, months) for name, series in self.series.items()
            }
        # The newest months can be placeholders with no values. They are left for a later run.
        real = np.any([cover.any(axis=1) for _, cover in values.values()], axis=0)
        if real.any():
            self.store.add(
                months[real],
                {name: (m[real], c[real], self.units) for name, (m, c) in values.items()},
            )
            self.fetched += months[real].tolist()
