"""trips.csv, from one port call to the next; and ports.csv, with the trips that ended at each."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.output import RowsOutput, Run
from fishgrounds.notes import Note, finding
from fishgrounds.tracks.runs import sum_runs
from fishgrounds.tracks.steps import MS_PER_HOUR


class Trips(RowsOutput):
    names = ("trips", "ports")
    rank = 25

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._ports = run.job.ports.places.unique("name", keep="first", maintain_order=True)

    def measure(self, batch: JudgedBatch) -> pl.DataFrame:
        tracks = batch.tracks
        first, last = tracks.trip_ends
        departure, arrival = tracks.trip_bounds
        port_names = tracks.ports.places["name"].extend_constant(None, 1)  # last, for AT_SEA

        def total(values: np.ndarray) -> np.ndarray:
            return sum_runs(values, departure + 1, arrival)

        trips = pl.DataFrame(
            {
                "vessel": tracks.names_at(first),
                "start": tracks.times(departure),
                "end": tracks.times(arrival),
                "from_port": port_names.gather(tracks.port[departure]),
                "to_port": port_names.gather(tracks.port[arrival]),
                "hours": (tracks.time[arrival] - tracks.time[departure]) / MS_PER_HOUR,
                "fishing_hours": total(tracks.observed_hours * batch.calls.fishing),
                "unobserved_hours": total(tracks.hours * (~tracks.observed | batch.calls.unjudged)),
                "km": total(tracks.km * tracks.observed),
                "pings": last - first + 1,
            }
        )
        number = pl.int_range(1, pl.len() + 1).over("vessel").alias("trip")
        numbered = trips.select("vessel", number, pl.exclude("vessel"))
        return numbered.filter(batch.job.calendar.overlaps())

    def chunks(self, name: str) -> Iterator[pl.DataFrame]:
        yield self._with_arrivals() if name == "ports" else self.rows

    def notes(self) -> Iterator[Note]:
        yield finding(
            "Found {trips:,} trips and {ports:,} ports or landing places.",
            trips=len(self.rows),
            ports=len(self._ports),
        )

    def _with_arrivals(self) -> pl.DataFrame:
        """In the layout of a list of ports, so that it can be corrected and given back."""
        arrivals = self.rows.group_by(name="to_port").len("arrivals")
        ports = self._ports.join(arrivals, on="name", how="left")
        ports = ports.with_columns(pl.col("arrivals").fill_null(0))
        return ports.sort("arrivals", "name", descending=[True, False])
