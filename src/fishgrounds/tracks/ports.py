"""Ports and landing places: the user's list, and those that the fleet's own stops reveal."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from pykdtree.kdtree import KDTree

from fishgrounds.compiled import kernel
from fishgrounds.errors import InputError
from fishgrounds.geo import Grid
from fishgrounds.geo.coast import coast_distance_km
from fishgrounds.geo.lattice import on_lattice
from fishgrounds.geo.sphere import Floats, to_xyz, wrap_longitude
from fishgrounds.tables import Column, Schema, Source, read_table, units
from fishgrounds.tracks.clean import Pings
from fishgrounds.tracks.layouts import LATITUDE, LONGITUDE
from fishgrounds.tracks.steps import MS_PER_HOUR, SHORTEST_GAP_HOURS, Ints, km_between

LISTED_RADIUS_KM, FOUND_RADIUS_KM = 2.0, 1.0
PLACES = pl.Schema(
    {
        "name": pl.String,
        "lon": pl.Float64,
        "lat": pl.Float64,
        "radius_km": pl.Float64,
        "listed": pl.Boolean,
    }
)

_STOP_KM, _STOP_HOURS = 0.25, 2.0
_SWITCHED_OFF_KM = (
    1.5  # transponders go off, and come on again, while the vessel is still under way
)
_SHORE_KM, _QUAY_KM = 1.0, 0.5
# Breakwaters and reclaimed land put quays well off the charted shore, so there it takes longer stays.
_ROADSTEAD_KM, _ROADSTEAD_VESSELS, _ROADSTEAD_HOURS = 4.0, 3, 6.0
_LAID_UP_HOURS = 24.0
_BERTHS, _HARBOURS = Grid(0.005), Grid(0.02)
_SAME_PORT_KM = 3.0
_LAYOUT = Schema(
    "list of ports",
    (
        Column(
            "name",
            "text",
            ("port", "harbour", "harbor", "port_name", "港口", "港名", "名称", "渔港名称"),
        ),
        LONGITUDE,
        LATITUDE,
        Column(
            "radius_km",
            "number",
            ("radius", "range", "半径"),
            False,
            units.DISTANCES,
            convert_to=units.KM,
        ),
        Column("listed", "flag", required=False),
    ),
)


@dataclass(frozen=True)
class Ports:
    """Circles in which a vessel may be in port. A found port is several circles under one name."""

    places: pl.DataFrame

    def locate(self, lon: Floats, lat: Floats) -> Ints:
        """The row of the place that holds each position, or -1."""
        place = np.full(len(lon), -1)
        if self.places.is_empty():
            return place
        tree = KDTree(to_xyz(self.places["lon"].to_numpy(), self.places["lat"].to_numpy()))
        radius = self.places["radius_km"].to_numpy()
        listed = np.flatnonzero(self.places["listed"].to_numpy())

        def holder(lon: Floats, lat: Floats) -> Floats:
            points = to_xyz(lon, lat)
            km, nearest = tree.query(points)
            found = np.where(km <= radius[nearest], nearest.astype(int), -1)
            if len(
                listed
            ):  # a listed port goes first, and a wide one may lie behind a nearer, narrow one
                km, nearest = KDTree(tree.data.reshape(-1, 3)[listed]).query(
                    points, k=min(8, len(listed))
                )
                rows = listed[nearest.reshape(len(points), -1)]
                holds = km.reshape(rows.shape) <= radius[rows]
                found = np.where(
                    holds.any(axis=1), rows[np.arange(len(rows)), holds.argmax(axis=1)], found
                )
            return found

        roughly_km = on_lattice(lon, lat, 0.05, lambda lon, lat: tree.query(to_xyz(lon, lat))[0])
        near = np.flatnonzero(roughly_km < radius.max() + 4)
        place[near] = on_lattice(lon[near], lat[near], 0.001, holder)
        return place


def read_ports(source: Source) -> pl.DataFrame:
    table = read_table(source, _LAYOUT)
    radius = (
        pl.col("radius_km").fill_null(LISTED_RADIUS_KM)
        if "radius_km" in table.rows
        else LISTED_RADIUS_KM
    )
    ports = table.rows.with_columns(
        radius_km=radius,
        listed=pl.col("listed").fill_null(True) if "listed" in table.rows else True,
    )
    fits = (
        pl.col("lon").is_between(-180, 360)
        & (pl.col("lat").abs() <= 90)
        & pl.col("radius_km").is_between(0, 100)
    )
    table.require(
        ports.select(fits & pl.col("name").is_not_null()),
        "a port needs a name, degrees, and a radius up to 100 km",
    )
    if ports.is_empty():
        raise InputError(f"{table.place(0)}: lists no port.")
    return ports.with_columns(lon=wrap_longitude(pl.col("lon"))).select(PLACES.names())


def find_stops(pings: Pings) -> pl.DataFrame:
    """Each vessel's longest stay at each berth near the shore. The two ends of a track count as stays of no length."""
    stay = _stays(pings.starts, pings.time, pings.lon, pings.lat)
    at = np.flatnonzero(stay >= 0)
    coast_km = coast_distance_km(pings.lon[at], pings.lat[at])
    lon, lat = _BERTHS.snap(pings.lon[at], pings.lat[at])
    stops = {
        "vessel": pings.names.gather(pings.vessel[at]),
        "lon": lon,
        "lat": lat,
        "hours": stay[at],
        "coast_km": coast_km,
    }
    limit = pl.when(pl.col("hours") > 0).then(_ROADSTEAD_KM).otherwise(_QUAY_KM)
    near_shore = pl.DataFrame(stops).filter(pl.col("coast_km") <= limit)
    return near_shore.group_by("vessel", "lon", "lat").agg(pl.max("hours"), pl.min("coast_km"))


def find_ports(stops: pl.DataFrame, listed: pl.DataFrame | None) -> Ports:
    long_stayers = pl.col("vessel").filter(pl.col("hours") >= _ROADSTEAD_HOURS).n_unique()
    harbour = (
        _HARBOURS.index(pl.col("lon")).alias("column"),
        _HARBOURS.index(pl.col("lat")).alias("row"),
    )
    is_roadstead = (long_stayers.over(*harbour) >= _ROADSTEAD_VESSELS) | (
        pl.col("hours") >= _LAID_UP_HOURS
    )
    berths = (
        stops.filter((pl.col("coast_km") <= _SHORE_KM) | is_roadstead)
        .group_by("lon", "lat")
        .len()
        .sort("len", "lon", "lat", descending=True)
    )
    listed = PLACES.to_frame() if listed is None else listed
    if len(struck_out := listed.filter(radius_km=0)):
        no_ports = Ports(struck_out.with_columns(radius_km=_SAME_PORT_KM))
        berths = berths.filter(
            no_ports.locate(berths["lon"].to_numpy(), berths["lat"].to_numpy()) < 0
        )
    found = berths.select(
        name=_name_by_busiest(berths), lon="lon", lat="lat", radius_km=FOUND_RADIUS_KM, listed=False
    )
    return Ports(
        pl.concat([listed.filter(pl.col("radius_km") > 0), found.head(len(berths)).cast(PLACES)])
    )


def _name_by_busiest(berths: pl.DataFrame) -> pl.Series:
    """Name each berth after the position of the busiest one near it. They come busiest first."""
    if berths.is_empty():
        return pl.Series(dtype=pl.String)
    points = to_xyz(berths["lon"].to_numpy(), berths["lat"].to_numpy())
    _, near = KDTree(points).query(
        points, k=min(48, len(points)), distance_upper_bound=_SAME_PORT_KM
    )
    busiest = near.reshape(len(points), -1).min(axis=1)
    parts = [
        pl.col(axis).abs().round(2).cast(pl.String)
        + pl.when(pl.col(axis) < 0).then(pl.lit(sides[0])).otherwise(pl.lit(sides[1]))
        for axis, sides in (("lat", "SN"), ("lon", "WE"))
    ]
    return berths.select(pl.concat_str(parts, separator=" ")).to_series().gather(busiest[busiest])


@kernel
def _stays(starts: Ints, time: Ints, lon: Floats, lat: Floats) -> Floats:
    """The hours of the stop that each ping stands for, or -1."""
    stay = np.full(len(time), -1.0)
    for vessel in range(len(starts) - 1):
        anchor, stop = starts[vessel], starts[vessel + 1]
        if stop - anchor > 2:
            stay[anchor] = stay[stop - 1] = 0
        for ping in range(anchor + 1, stop + 1):
            if ping < stop and km_between(lon, lat, anchor, ping) <= _STOP_KM:
                continue
            hours = (time[ping - 1] - time[anchor]) / MS_PER_HOUR
            # Two reports from one spot may be chance, as a tow passes there again.
            if hours >= _STOP_HOURS * (1 if ping - anchor > 2 else 2.25):
                stay[(anchor + ping) // 2] = hours
            if ping < stop and ping - 2 >= starts[vessel]:
                silence = (time[ping] - time[ping - 1]) / MS_PER_HOUR
                is_unusual = silence > SHORTEST_GAP_HOURS and time[ping] - time[ping - 1] > 3 * (
                    time[ping - 1] - time[ping - 2]
                )
                if is_unusual and km_between(lon, lat, ping - 1, ping) <= _SWITCHED_OFF_KM:
                    stay[ping - 1] = stay[ping] = silence
            anchor = ping
    return stay
