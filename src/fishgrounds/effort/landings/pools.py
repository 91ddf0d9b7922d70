"""Matching a logbook's entries to the fishing that produced their catch.

An entry goes to the trip's fishing on its own day in its own rectangle; failing that, to the
fishing on its day; failing that, to the whole trip's. Each such set of fishing is a pool, and
a pool's catch is shared by time.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from fishgrounds.geo.ices import RECTANGLES
from fishgrounds.geo.sphere import Floats

_LEVELS = (("trip", "date", "rectangle"), ("trip", "date"), ("trip",))
BY_RECTANGLE, BY_DAY, BY_TRIP = range(len(_LEVELS))


@dataclass(frozen=True)
class Pools:
    entries: pl.DataFrame
    """The entries, with the `level` and number of their `pool`. Both are null without fishing.

    A `rectangle` that is not one of ICES's is null too.
    """
    shares: pl.DataFrame
    """`piece, pool, share`, where `piece` is a row of the fishing. A pool's shares sum to 1."""
    pool_count: int
    piece_count: int

    def spread(self, amount: str) -> Floats:
        """How much of one column of the entries each piece of fishing gets."""
        matched = self.entries.drop_nulls("pool")
        of_pool = np.bincount(matched["pool"], matched[amount].fill_null(0), self.pool_count)
        parts = of_pool[self.shares["pool"].to_numpy()] * self.shares["share"].to_numpy()
        return np.bincount(self.shares["piece"], parts, self.piece_count).astype(float)


def pool_fishing(entries: pl.DataFrame, fishing: pl.DataFrame) -> Pools:
    """Both tables have `trip, date, rectangle`, and the fishing has `ms`."""
    pieces = fishing.select(*_LEVELS[BY_RECTANGLE], "ms").with_row_index("piece")
    unset = pl.lit(None, pl.UInt32)
    rectangle = pl.col("rectangle").cast(RECTANGLES, strict=False)
    entries = entries.with_columns(rectangle, pool=unset, level=unset)
    shares = []
    pool_count = 0
    for level, keys in enumerate(_LEVELS):
        waiting = entries.filter(pl.col("pool").is_null()).select(keys).unique(maintain_order=True)
        pools = waiting.join(pieces, on=keys, how="semi", maintain_order="left")
        pools = pools.with_row_index("found", pool_count)
        pool_count += len(pools)

        entries = entries.join(pools, on=keys, how="left", maintain_order="left")
        is_new = pl.col("pool").is_null() & pl.col("found").is_not_null()
        entries = entries.with_columns(
            pool=pl.coalesce("pool", "found"), level=pl.when(is_new).then(level).otherwise("level")
        ).drop("found")
        members = pieces.join(pools, on=keys, maintain_order="left")
        share = pl.col("ms") / pl.sum("ms").over("found")
        shares.append(members.select("piece", pool="found", share=share))
    return Pools(entries, pl.concat(shares), pool_count, len(pieces))
