"""All the work on one batch of whole vessels. A laptop's thread and a cluster's worker run the same function."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from fishgrounds.activity.model import ActivityModel, Calls
from fishgrounds.effort import ledger as books
from fishgrounds.effort.allocate import AT_LAST_PING, BY_DAY, allocate, whole_steps
from fishgrounds.effort.calendar import Calendar
from fishgrounds.effort.cells import KEYS, sum_effort
from fishgrounds.effort.closures import fishing_while_closed
from fishgrounds.effort.gis import haul_lines
from fishgrounds.effort.landings import EFFORT_GROUP, share_landings
from fishgrounds.effort.ledger import FISHING, IS_FISHING, STATES, STEAMING, UNJUDGED, States
from fishgrounds.effort.overlay import EdgeIndex, within_zones
from fishgrounds.effort.settings import EffortSettings
from fishgrounds.tracks.clean import Batch
from fishgrounds.tracks.fleet import TrackRules, load_tracks
from fishgrounds.tracks.ports import Ports
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import MS_PER_HOUR, SPEED_BINS, speed_bins
from fishgrounds.tracks.trips import list_gaps, list_trips


@dataclass(frozen=True)
class Job:
    """What is the same for every batch."""

    settings: EffortSettings
    rules: TrackRules
    ports: Ports
    model: ActivityModel
    calendar: Calendar
    zones: EdgeIndex | None
    closed: pl.DataFrame | None


@dataclass(frozen=True)
class Task:
    batch: Batch
    vessels: pl.DataFrame
    """`power_kw` and, if effort is grouped, `group`, in the order of the vessels' names."""
    landings: pl.DataFrame | None


@dataclass
class Outcome:
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    """Rows that only need joining end to end."""
    totals: dict[str, pl.DataFrame] = field(default_factory=dict)
    """Rows for `CellTotals`."""
    counts: dict[str, Any] = field(default_factory=dict)
    """Numbers that add up across batches."""


def work_on(task: Task, job: Job) -> Outcome:
    tracks, rejected = load_tracks(task.batch, job.ports, job.rules)
    calls = job.model.classify(tracks)
    at_ping = books.ping_states(tracks, calls)
    state = books.step_states(tracks, at_ping)
    ledger = books.build_ledger(tracks, state, job.calendar, job.settings)
    in_period, power = ledger.filter("in_period"), task.vessels["power_kw"]
    mapped = ledger.filter(IS_FISHING & job.settings.is_mapped())
    during = job.calendar.overlaps(pl.col("start"), pl.col("end"))

    outcome = Outcome(
        counts=_count(tracks, state, job.calendar), totals={"effort": sum_effort(mapped, power)}
    )
    outcome.tables = {
        "rejected": rejected,
        "hours": _named(books.account_hours(in_period, len(tracks.names)), tracks),
        "vessel_months": _named(books.monthly_returns(in_period, power), tracks),
        "trips": list_trips(tracks, calls.fishing, calls.unjudged).filter(during),
        "gaps": list_gaps(tracks).filter(during),
    }
    sums = (
        outcome.totals["effort"]
        .select(mapped_hours="ms", powered_hours="powered_ms", kw_hours="kw_ms")
        .sum()
    )
    outcome.counts |= (sums / MS_PER_HOUR).row(0, named=True)
    if "group" in task.vessels:
        outcome.totals["effort_by"] = sum_effort(mapped, power, task.vessels["group"])
    if job.zones is not None:
        _add_zones(outcome, tracks, state, power, job)
    if task.landings is not None:
        _add_catch(outcome, tracks, ledger.filter(IS_FISHING), task.landings, job)
    if job.settings.gis:
        outcome.tables["hauls"] = haul_lines(tracks, state == FISHING, power).filter(during)
    if job.settings.keep_pings:
        outcome.tables["pings"] = _pings(tracks, at_ping, calls).filter(
            job.calendar.overlaps(pl.col("time"), pl.col("time"))
        )
    return outcome


def _named(table: pl.DataFrame, tracks: Tracks) -> pl.DataFrame:
    return table.with_columns(vessel=tracks.names.gather(table["vessel"]))


def _count(tracks: Tracks, state: States, calendar: Calendar) -> dict[str, Any]:
    start, end = calendar.period_ms
    hours = tracks.hours * ((tracks.time > start) & (tracks.time <= end))
    bins = state.astype(np.intp) * SPEED_BINS + speed_bins(tracks.knots)
    return {
        "pings": len(tracks),
        "speed_hours": np.bincount(bins, hours, len(STATES) * SPEED_BINS).reshape(
            len(STATES), SPEED_BINS
        ),
        "misreporting_vessels": int(tracks.misreports_speed.sum()),
        "inland_hours": float(hours[(tracks.coast_km < -1) & (state == STEAMING)].sum()),
    }


def _add_zones(outcome: Outcome, tracks: Tracks, state: States, power: pl.Series, job: Job) -> None:
    assert job.zones is not None
    spans, zone = within_zones(
        tracks, whole_steps(tracks, (state >= STEAMING) & (state <= UNJUDGED)), job.zones
    )
    vessel, span_state = tracks.vessel[spans.ping], state[spans.ping]
    key, cut = (zone << 20 | vessel) << 3 | span_state, np.full(len(zone), BY_DAY, np.int8)
    if job.settings.interval_rule == "end":
        cut[span_state == FISHING] = AT_LAST_PING
    pieces = allocate(tracks, spans, key, cut, job.calendar, job.settings.grid)
    span = pieces["span"].to_numpy()
    ledger = books.with_dates(pieces, job.calendar).with_columns(
        vessel=vessel[span], state=span_state[span], zone=zone[span]
    )
    outcome.tables["vessel_months"] = _named(
        books.monthly_returns(ledger.filter("in_period"), power, "zone"), tracks
    )
    if job.closed is not None:
        fishing = (span_state == FISHING) & np.isin(zone, job.closed["zone"].to_numpy())
        outcome.tables["closure_leads"] = fishing_while_closed(
            tracks, spans.take(fishing), zone[fishing], job.closed
        )


def _add_catch(
    outcome: Outcome, tracks: Tracks, fishing: pl.DataFrame, landings: pl.DataFrame, job: Job
) -> None:
    shares, unmatched, outcome.counts["daily_kg"] = share_landings(
        tracks, fishing, landings, job.calendar
    )
    outcome.tables["unmatched_landings"] = unmatched
    outcome.totals["catch"] = (
        shares.filter(job.settings.is_mapped()).group_by(KEYS).agg(pl.sum("amount"))
    )
    for name, rows in (("matched_kg", shares), ("mapped_kg", outcome.totals["catch"])):
        outcome.counts[name] = rows.filter(pl.col("group") != EFFORT_GROUP)["amount"].sum()


def _pings(tracks: Tracks, state: States, calls: Calls) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "vessel": tracks.names.gather(tracks.vessel),
            "time": tracks.times(),
            "lon": tracks.lon,
            "lat": tracks.lat,
            "state": pl.Series(STATES).gather(state),
            "fishing": calls.fishing,
            "speed": pl.Series(tracks.knots.astype(np.float32), nan_to_null=True),
            "coast_km": tracks.coast_km.astype(np.float32).round(1),
        }
    )
