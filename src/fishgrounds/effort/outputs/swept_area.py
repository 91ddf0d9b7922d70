"""swept_area.csv: the seabed that towed gear swept, by year and c-square."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.ledger import hours_when
from fishgrounds.effort.output import Output, Run
from fishgrounds.geo.ices import C_SQUARES, c_square, c_square_km2
from fishgrounds.notes import Note, finding, warning

_SQUARE = ("year", "column", "row")


@dataclass(frozen=True)
class _Part:
    squares: pl.DataFrame
    unknown_gear_hours: float


class SweptArea(Output[_Part]):
    names = ("swept_area",)
    rank = 62

    @staticmethod
    def is_wanted(run: Run) -> bool:
        return run.job.settings.ices is not None

    def __init__(self, run: Run) -> None:
        self._squares = pl.DataFrame()
        self._unknown_gear_hours = 0.0

    def measure(self, batch: JudgedBatch) -> _Part:
        is_in_region = batch.job.settings.is_in_region(C_SQUARES)
        pieces = batch.c_square_pieces.filter("in_period", is_in_region)
        swept = pieces.filter(pl.col("swept_km2") > 0).with_columns(year=pl.col("month").dt.year())
        return _Part(
            squares=_summed(swept),
            unknown_gear_hours=pieces.select(hours_when(pl.col("swept_km2").is_null())).item(),
        )

    def add(self, part: _Part) -> None:
        self._squares = _summed(pl.concat([self._squares, part.squares], how="diagonal"))
        self._unknown_gear_hours += part.unknown_gear_hours

    def chunks(self, name: str) -> Iterator[pl.DataFrame]:
        lon = C_SQUARES.centre(pl.col("column"))
        lat = C_SQUARES.centre(pl.col("row"))
        square_km2 = c_square_km2(lat)
        yield self._squares.sort(_SQUARE).select(
            "year",
            c_square=c_square(lon, lat),
            lon=lon,
            lat=lat,
            swept_km2="swept_km2",
            surface_ratio=pl.col("swept_km2") / square_km2,
            subsurface_ratio=pl.col("subsurface_km2") / square_km2,
        )

    def notes(self) -> Iterator[Note]:
        yield finding(
            "Logged fishing swept {surface:,.0f} km² of seabed, and {subsurface:,.0f} km² of it "
            "below the surface.",
            surface=self._squares["swept_km2"].sum(),
            subsurface=self._squares["subsurface_km2"].sum(),
        )
        if self._unknown_gear_hours:
            yield warning(
                "The swept area leaves out {hours:,.1f} hours whose gear may or may not touch the "
                "seabed. Give those trips a metier, or a gear code such as OTB.",
                hours=self._unknown_gear_hours,
            )


def _summed(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.group_by(_SQUARE).agg(pl.sum("swept_km2", "subsurface_km2"))
