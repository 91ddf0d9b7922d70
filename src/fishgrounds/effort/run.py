"""Running a fleet's batches and joining what comes back."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from fishgrounds.activity.model import ActivityModel
from fishgrounds.effort.batch import Job, Task, work_on
from fishgrounds.effort.calendar import Calendar
from fishgrounds.effort.cells import EFFORT_SUMS, CellTotals
from fishgrounds.effort.overlay import index_edges
from fishgrounds.effort.result import Effort
from fishgrounds.effort.settings import EffortSettings
from fishgrounds.geo.closures import closed_windows
from fishgrounds.geo.zones import Zones
from fishgrounds.progress import Progress, silent
from fishgrounds.tables import ReadOptions
from fishgrounds.tracks.fleet import Fleet

Sink = Callable[[pl.DataFrame], None]


@dataclass(frozen=True)
class Extras:
    """What is known besides positions."""

    by: str | None = None
    zones: Zones | None = None
    landings: pl.DataFrame | None = None
    options: ReadOptions | None = None
    """For the dates of closures."""


def measure_effort(
    fleet: Fleet,
    model: ActivityModel,
    settings: EffortSettings,
    extras: Extras,
    sinks: Mapping[str, Sink],
    scratch: Path | None = None,
    progress: Progress = silent,
) -> Effort:
    """`sinks` take the tables that grow with the pings, `pings` and `hauls`, a batch at a time."""
    positions, zones = fleet.positions, extras.zones
    calendar = Calendar.covering(
        fleet.survey.first_ms,
        fleet.survey.last_ms,
        positions.timezone,
        settings.start,
        settings.end,
    )
    closed = (
        closed_windows(zones, *calendar.period_ms, extras.options or ReadOptions())
        if zones and len(zones.closed)
        else None
    )
    job = Job(
        settings,
        fleet.rules,
        fleet.survey.ports,
        model,
        calendar,
        index_edges(zones.shapes) if zones else None,
        closed,
    )
    groups, vessels = (
        _coded(fleet.vessels, "group") if extras.by else (None, fleet.vessels.drop("group"))
    )
    species, landings = (
        (None, None) if extras.landings is None else _coded(extras.landings, "species")
    )

    parts: dict[str, list[pl.DataFrame]] = defaultdict(list, rejected=[positions.rejected])
    facts: dict[str, Any] = defaultdict(
        int, first_day=calendar.days[calendar.first], last_day=calendar.days[calendar.stop - 1]
    )
    totals: dict[str, CellTotals] = {}
    for outcome in fleet.workers.map(
        work_on, _tasks(fleet, vessels, landings), job, partial(progress, "Measuring effort")
    ):
        for name, table in outcome.tables.items():
            sinks.get(name, parts[name].append)(table)
        for name, table in outcome.totals.items():
            if name not in totals:
                totals[name] = CellTotals(
                    ("amount",) if name == "catch" else EFFORT_SUMS, settings.grid, scratch
                )
            totals[name].add(table)
        for name, count in outcome.counts.items():
            facts[name] += count

    tables = {name: pl.concat(pieces) for name, pieces in parts.items() if pieces}
    tables["rejected"] = tables["rejected"].group_by("vessel", "reason").sum()
    if zones:
        tables |= _zone_tables(tables, zones)
    if landings is not None:
        tables["unmatched_landings"] = _unmatched(
            tables["unmatched_landings"], landings, positions.vessels
        )
        facts["landed_kg"] = landings["kg"].sum()
    in_order: dict[str, Any] = {
        name: table.sort(pl.all(), nulls_last=True) for name, table in tables.items()
    }
    return Effort(
        **in_order,
        ports=_port_list(fleet, tables["trips"]),
        settings=settings,
        model=model.describe(),
        positions=positions,
        facts=dict(facts),
        totals=totals,
        groups=None if groups is None else groups.rename(extras.by or ""),
        species=species,
    )


def _coded(table: pl.DataFrame, column: str) -> tuple[pl.Series, pl.DataFrame]:
    """The column's values in order, with null last, and the table with each row's place among them as `group`."""
    values = table[column].unique().sort(nulls_last=True)
    code = (
        pl.col(column)
        .cast(pl.Enum(values.drop_nulls()))
        .to_physical()
        .cast(pl.Int32)
        .fill_null(len(values) - 1)
    )
    return values, table.with_columns(group=code)


def _tasks(fleet: Fleet, vessels: pl.DataFrame, landings: pl.DataFrame | None) -> list[Task]:
    return [
        Task(
            batch,
            vessels[batch.pings.first : batch.pings.stop][batch.vessels.arg_sort()],
            None
            if landings is None
            else landings.filter(pl.col("vessel").is_in(batch.vessels.implode())),
        )
        for batch in fleet.batches
    ]


def _zone_tables(tables: dict[str, pl.DataFrame], zones: Zones) -> dict[str, pl.DataFrame]:
    named: dict[str, pl.DataFrame] = {
        name: tables[name].with_columns(
            zone=zones.names.extend_constant(None, 1).gather(tables[name]["zone"])
        )
        for name in ("vessel_months", "closure_leads")
        if name in tables
    }
    hours, kwh = pl.col("fishing_hours"), pl.col("kw_hours")
    named["zones"] = (
        named["vessel_months"]
        .drop_nulls("zone")
        .sort("vessel")
        .group_by("zone", "month")
        .agg(
            fishing_hours=pl.when(hours.count() > 0).then(hours.sum()),
            kw_hours=pl.when(
                ((hours > 0) & kwh.is_not_null()).any() | (hours == 0).all(ignore_nulls=False)
            ).then(kwh.sum()),
            vessels=(hours > 0).sum(),
            hours_without_power=hours.filter(kwh.is_null()).sum(),
            unjudged_hours=pl.sum("unjudged_hours"),
        )
    )
    return named


def _unmatched(
    without_fishing: pl.DataFrame, landings: pl.DataFrame, tracked: pl.Series
) -> pl.DataFrame:
    untracked = landings.filter(~pl.col("vessel").is_in(tracked.implode())).drop("group")
    return pl.concat(
        [
            without_fishing,
            untracked.with_columns(reason=pl.lit("the vessel has no positions")),
        ]
    )


def _port_list(fleet: Fleet, trips: pl.DataFrame) -> pl.DataFrame:
    """In the layout of `--ports`, so that it can be corrected and given back."""
    ports = fleet.survey.ports.places.unique("name", keep="first", maintain_order=True)
    arrivals = trips.group_by(name="to_port").len("arrivals")
    ports = ports.join(arrivals, on="name", how="left").with_columns(
        pl.col("arrivals").fill_null(0)
    )
    return ports.sort("arrivals", "name", descending=[True, False])
