"""closure_leads.csv: each unbroken stretch of apparent fishing in a zone while it was closed."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.ledger import ZoneSpans
from fishgrounds.effort.output import RowsOutput, Run
from fishgrounds.effort.states import FISHING
from fishgrounds.geo.closures import closed_windows
from fishgrounds.geo.sphere import wrap_longitude
from fishgrounds.notes import Note, finding
from fishgrounds.tracks.steps import MS_PER_HOUR, to_datetimes

_POSITION_DECIMALS = 5


class ClosureLeads(RowsOutput):
    names = ("closure_leads",)

    @staticmethod
    def is_wanted(run: Run) -> bool:
        return run.extras.zones is not None and len(run.extras.zones.closed) > 0

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        zones = run.extras.zones
        assert zones is not None
        self._zone_names = zones.names
        self._windows = closed_windows(zones, *run.job.calendar.period_ms, run.fleet.options)

    def measure(self, batch: JudgedBatch) -> pl.DataFrame:
        tracks = batch.tracks
        visits = batch.zone_visits
        ever_closes = np.isin(visits.zone, self._windows["zone"].to_numpy())
        groups = visits.take(ever_closes).spans(tracks)
        stretches = pl.concat([self._stretches(batch, inside) for inside in groups])
        ping = stretches["ping"].to_numpy()
        start = stretches["start"].to_numpy()
        end = stretches["end"].to_numpy()
        # Where the stretch began, which is part of the way along a step.
        share = (start - tracks.time[ping - 1]) / (tracks.time[ping] - tracks.time[ping - 1])
        east = wrap_longitude(tracks.lon[ping] - tracks.lon[ping - 1])
        lon = wrap_longitude(tracks.lon[ping - 1] + share * east)
        lat = tracks.lat[ping - 1] + share * (tracks.lat[ping] - tracks.lat[ping - 1])
        return pl.DataFrame(
            {
                "vessel": tracks.names_at(ping),
                "zone": self._zone_names.gather(stretches["zone"]),
                "start": to_datetimes(start),
                "end": to_datetimes(end),
                "apparent_fishing_hours": (end - start) / MS_PER_HOUR,
                "lon": np.round(lon, _POSITION_DECIMALS),
                "lat": np.round(lat, _POSITION_DECIMALS),
            }
        )

    def notes(self) -> Iterator[Note]:
        yield finding(
            "Leads to check for apparent fishing in a closed zone: {count:,}.", count=len(self.rows)
        )

    def _stretches(self, batch: JudgedBatch, inside: ZoneSpans) -> pl.DataFrame:
        """Rows of `zone, ping, start, end`, where `ping` ends the stretch's first step."""
        chosen = batch.step_state[inside.spans.ping] == FISHING
        fishing = pl.DataFrame({"zone": inside.zone[chosen], **inside.spans.take(chosen)._asdict()})
        while_closed = (
            fishing.join(self._windows, on="zone")
            .with_columns(
                start=pl.max_horizontal("start", "shuts"), end=pl.min_horizontal("end", "opens")
            )
            .filter(pl.col("start") < pl.col("end"))
            .sort("zone", "ping", "start")
        )
        follows_on = (
            (pl.col("start") == pl.col("end").shift())
            & (pl.col("zone").diff() == 0)
            & (pl.col("ping").diff() <= 1)
        )
        stretch = (~follows_on).fill_null(True).cum_sum().alias("stretch")
        return while_closed.group_by(stretch).agg(pl.first("zone", "ping", "start"), pl.last("end"))
