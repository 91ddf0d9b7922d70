"""The layer `hauls` of effort.gpkg: a line for each unbroken run of fishing."""

from pathlib import Path

import numpy as np
import polars as pl
import shapely

from fishgrounds.effort.batch import JudgedBatch
from fishgrounds.effort.gis import GEOMETRY, GIS_FILE, add_to_layer, as_wkb
from fishgrounds.effort.output import Output, Run
from fishgrounds.effort.states import FISHING
from fishgrounds.geo.sphere import wrap_longitude
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.runs import find_runs, mark_runs, sum_runs
from fishgrounds.tracks.steps import Ints

_TOLERANCE_DEGREES = 0.0002  # about 20 m


class Hauls(Output[bytes]):
    """Batches wait as compressed Arrow, which takes a few bytes for each ping of fishing."""

    @staticmethod
    def is_wanted(run: Run) -> bool:
        return run.job.settings.gis

    def __init__(self, run: Run) -> None:
        self._parts: list[bytes] = []

    def measure(self, batch: JudgedBatch) -> bytes:
        tracks = batch.tracks
        first, last = find_runs(batch.step_state == FISHING, tracks.observed)
        hours = pl.Series(sum_runs(tracks.hours, first, last))
        hauls = pl.DataFrame(
            {
                "vessel": tracks.names_at(first),
                "start": tracks.times(first - 1),
                "end": tracks.times(last),
                "fishing_hours": hours,
                "kw_hours": tracks.power_kw(tracks.vessel[first], tracks.spell[first]) * hours,
                GEOMETRY: as_wkb(_lines(tracks, first - 1, last)),
            }
        )
        hauls = hauls.filter(batch.job.calendar.overlaps())
        return hauls.write_ipc(None, compression="zstd").getvalue()

    def add(self, part: bytes) -> None:
        self._parts.append(part)

    def write(self, folder: Path) -> None:
        for part in self._parts:
            add_to_layer(folder / GIS_FILE, "hauls", "LineString", pl.read_ipc(part))


def _lines(tracks: Tracks, first: Ints, last: Ints) -> np.ndarray:
    """A line that crosses 180 runs on past it, so that it draws as one."""
    if not len(first):
        return np.empty(0, object)
    ping = np.flatnonzero(mark_runs(first, last, len(tracks)))
    haul = np.repeat(np.arange(len(first)), last - first + 1)
    from_start = tracks.lon[ping] - tracks.lon[first][haul]
    whole_turns = np.round(wrap_longitude(from_start) - from_start)
    lines = shapely.linestrings(tracks.lon[ping] + whole_turns, tracks.lat[ping], indices=haul)
    return shapely.simplify(lines, _TOLERANCE_DEGREES, preserve_topology=False)
