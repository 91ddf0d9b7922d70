"""Giving each landing to the fishing that produced it."""

from dataclasses import replace

import numpy as np
import polars as pl

from fishgrounds.effort.calendar import Calendar
from fishgrounds.effort.cells import KEYS
from fishgrounds.tables import Column, ReadOptions, Schema, Source, read_table
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import in_hours
from fishgrounds.tracks.vessels import with_id_like

DAYS_TO_LAND = 2  # a sale is often dated a day or a weekend after the arrival
EFFORT_GROUP = -1  # among species codes, marks the rows that hold fishing time
_COLUMNS = (
    Column("date", "time", ("landing_date", "landed", "time", "FT_LDAT", "日期", "卸货日期", "上岸日期")),
    Column("species", "id", ("species_code", "fao_code", "品种", "鱼种", "种类")),
    Column(
        "kg",
        "number",
        ("weight_kg", "landed_kg", "weight", "重量", "产量"),
        units={"kg": 1, "千克": 1, "公斤": 1, "斤": 0.5, "t": 1000, "吨": 1000},
    ),
)


def read_landings(source: Source, id_header: str, options: ReadOptions) -> pl.DataFrame:
    """`vessel, date, species, kg`. Species that differ only in how they were typed are one."""
    table = read_table(
        source, Schema("table of landings", (with_id_like(id_header), *_COLUMNS)), options=replace(options, columns={})
    )
    is_whole = pl.all_horizontal(pl.all().is_not_null()) & (pl.col("kg") >= 0)
    table.require(table.rows.select(is_whole), "a landing needs a vessel, a date, a species and 0 kg or more")
    species_key = pl.col("species").str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    return table.rows.select(
        "vessel",
        pl.col("date").dt.convert_time_zone(options.timezone or "UTC").dt.date(),
        pl.col("species").min().over(species_key),
        "kg",
    )


def share_landings(
    tracks: Tracks, fishing: pl.DataFrame, landings: pl.DataFrame, calendar: Calendar
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The ledger's fishing rows with a `group` (species code) and an `amount` (kg, or ms), and the unmatched landings.

    All fishing is due to be landed on some day. A landing takes what was last due, up to DAYS_TO_LAND days before.
    Fishing that no landing takes is left out, because its catch is unknown.
    """
    dated = landings.with_columns(
        name="vessel",
        vessel=pl.col("vessel").cast(pl.Enum(tracks.names)).to_physical().cast(pl.Int64),
        day=(pl.col("date") - calendar.days[0]).dt.total_days(),
    )
    fishing = _with_due_day(tracks, fishing, dated, calendar)
    hauled = fishing.group_by("vessel", "due", "in_period", *KEYS[:3]).agg(pl.sum("ms"))
    hauled = hauled.with_columns(share=pl.col("ms") / pl.sum("ms").over("vessel", "due"))
    dues = hauled.select("vessel", "due").unique().sort("due")
    matched = dated.sort("day").join_asof(
        dues, left_on="day", right_on="due", by="vessel", tolerance=DAYS_TO_LAND, check_sortedness=False
    )
    landed = matched.drop_nulls("due").group_by("vessel", "due", "group").agg(pl.sum("kg"))
    catch = hauled.join(landed, on=["vessel", "due"]).with_columns(amount=pl.col("kg") * pl.col("share"))
    effort = hauled.join(landed, on=["vessel", "due"], how="semi").with_columns(group=EFFORT_GROUP, amount="ms")
    columns = pl.col("in_period", *KEYS[:3]), pl.col("group").cast(pl.Int32), pl.col("amount").cast(pl.Float64)
    unmatched = matched.filter(pl.col("due").is_null()).select(pl.col("name").alias("vessel"), "date", "species", "kg")
    return pl.concat([catch.select(columns), effort.select(columns)]), unmatched


def _with_due_day(tracks: Tracks, fishing: pl.DataFrame, landings: pl.DataFrame, calendar: Calendar) -> pl.DataFrame:
    """Fishing is due when its trip ends, or on its own day where the track does not show the vessel's calls."""
    departure, arrival = tracks.trip_bounds
    first_day, last_day = calendar.day_of(tracks.time[departure]), calendar.day_of(tracks.time[arrival])
    vessel = tracks.vessel[departure] << 32
    landing_days = np.unique(landings["vessel"].to_numpy() << 32 | landings["day"].to_numpy().clip(0))
    mid_trip = np.searchsorted(landing_days, vessel | last_day) - np.searchsorted(
        landing_days, vessel | first_day, "right"
    )
    is_daily = ~(tracks.in_port[departure] | tracks.in_port[arrival]) | (mid_trip >= 2)
    trip = fishing["trip"].to_numpy()  # -1, for fishing labelled in port, takes the added last value
    due = np.where(np.r_[is_daily, True][trip], fishing["day"].to_numpy(), np.r_[last_day, 0][trip])
    return fishing.with_columns(due=due)


def catch_rows(totals: pl.DataFrame, species: pl.Series) -> pl.DataFrame:
    """A row for every species wherever there is effort with a landing record, so that true zeros are written."""
    cell = ["month", "lon", "lat"]
    effort = totals.filter(pl.col("group") == EFFORT_GROUP).select(*cell, effort=in_hours(pl.col("amount")))
    codes = (
        species.cast(pl.Enum(species)).rename("species").to_frame().with_row_index("group").cast({"group": pl.Int32})
    )
    rows = effort.join(codes, how="cross", maintain_order="left_right").join(
        totals, on=[*cell, "group"], how="left", maintain_order="left"
    )
    return rows.select(*cell, "species", pl.col("amount").fill_null(0).alias("catch"), "effort")
