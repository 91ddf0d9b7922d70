"""A simulated North Sea fleet of several gears, in the layouts of the ICES data call."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl
import shapely

from fishgrounds.geo.ices import rectangle
from fishgrounds.simulate.fleet import zone_feature
from fishgrounds.simulate.vessels import Fishery, Harbour, Haul, Vessel

_FIRST_DAY = date(2021, 9, 1)
_HARBOURS = (
    Harbour("IJmuiden", quay=(4.59, 52.46), approach=(4.42, 52.48)),
    Harbour("Scheveningen", quay=(4.26, 52.10), approach=(4.13, 52.19)),
)
_SHORTEST_WITH_VMS_M = 12
_EUROS_PER_KG = {"COD": 3.0, "CRE": 2.5, "NEP": 6.0, "PLE": 1.8, "SOL": 11.0}
_DAY_FORMAT = "%d/%m/%Y"
_CLOCK_FORMAT = "%H:%M:%S"


@dataclass(frozen=True)
class _Segment:
    metier: str
    vessels: int
    length_m: float
    power_kw: float
    species_shares: dict[str, float]
    fishery: Fishery


_SEGMENTS = (
    _Segment(
        "TBB_DEF_70-99_0_0",
        vessels=8,
        length_m=41,
        power_kw=1400,
        species_shares={"PLE": 0.7, "SOL": 0.3},
        fishery=Fishery(
            np.array([(3.0, 52.6), (3.4, 53.0)]),
            lambda _lon, _lat: 90,
            fishing_knots=(5.5, 6.5),
            steaming_knots=(11, 12.5),
            hauls_per_trip=(12, 20),
        ),
    ),
    _Segment(
        "OTB_CRU_70-99_0_0",
        vessels=5,
        length_m=23,
        power_kw=220,
        species_shares={"NEP": 0.6, "PLE": 0.3, "COD": 0.1},
        fishery=Fishery(np.array([(3.9, 53.6)]), lambda _lon, _lat: 35),
    ),
    _Segment(
        "GNS_DEF_120-219_0_0",
        vessels=4,
        length_m=14,
        power_kw=150,
        species_shares={"COD": 0.8, "SOL": 0.2},
        fishery=Fishery(
            np.array([(3.8, 52.5)]),
            lambda _lon, _lat: 25,
            is_towed=False,
            fishing_knots=(0.9, 1.4),
            hauls_per_trip=(3, 6),
        ),
    ),
    _Segment(
        "FPO_CRU_0_0_0",
        vessels=3,
        length_m=9,
        power_kw=80,
        species_shares={"CRE": 1.0},
        fishery=Fishery(
            np.array([(3.9, 52.35)]),
            lambda _lon, _lat: 15,
            is_towed=False,
            fishing_knots=(0.9, 1.4),
            hauls_per_trip=(2, 4),
        ),
    ),
)


@dataclass(frozen=True)
class NorthSeaFleet:
    tacsat: pl.DataFrame
    """Of the vessels that are long enough to carry VMS, with the true `fishing`."""
    eflalo: pl.DataFrame


def simulate_north_sea(days: int = 60, ping_minutes: float = 30, seed: int = 0) -> NorthSeaFleet:
    random = np.random.default_rng(seed)
    segments = [segment for segment in _SEGMENTS for _vessel in range(segment.vessels)]
    tracks = []
    logbooks = []
    for number, segment in enumerate(segments):
        home = _HARBOURS[number % len(_HARBOURS)]
        vessel = Vessel(f"SIM-{number + 101}", home, segment.fishery, random)
        vessel.fish_for(days)
        logbooks.append(_as_eflalo(vessel, segment))
        if segment.length_m >= _SHORTEST_WITH_VMS_M:
            tracks.append(vessel.pings(_FIRST_DAY, ping_minutes))
    return NorthSeaFleet(_as_tacsat(pl.concat(tracks)), pl.concat(logbooks))


def simulated_depths() -> dict[str, Any]:
    """Two invented classes of depth, as GeoJSON."""
    shallow = zone_feature(shapely.box(1, 51, 6, 53.25), depth="0-30")
    deep = zone_feature(shapely.box(1, 53.25, 6, 55), depth="30-50")
    return {"type": "FeatureCollection", "features": [shallow, deep]}


def _as_tacsat(pings: pl.DataFrame) -> pl.DataFrame:
    return pings.select(
        VE_REF="vessel",
        SI_LATI="lat",
        SI_LONG="lon",
        SI_DATE=pl.col("time").dt.strftime(_DAY_FORMAT),
        SI_TIME=pl.col("time").dt.strftime(_CLOCK_FORMAT),
        SI_SP="speed",
        fishing="fishing",
    )


def _as_eflalo(vessel: Vessel, segment: _Segment) -> pl.DataFrame:
    """One row for each day and rectangle in which a haul ended."""
    hauls = pl.DataFrame(
        [
            (number, trip.departure_hours, trip.landing_hours, *haul)
            for number, trip in enumerate(vessel.trips, 1)
            for haul in trip.hauls
        ],
        ["trip", "departure", "landing", *Haul._fields],
        orient="row",
    )
    entries = hauls.group_by(
        "trip",
        "departure",
        "landing",
        date=_time("hours").dt.date(),
        rectangle=rectangle(pl.col("lon"), pl.col("lat")),
        maintain_order=True,
    ).agg(pl.sum("kg"))
    kg = {
        code: (pl.col("kg") * segment.species_shares.get(code, 0)).round(1)
        for code in _EUROS_PER_KG
    }
    return entries.select(
        VE_REF=pl.lit(vessel.name),
        VE_LEN=segment.length_m,
        VE_KW=segment.power_kw,
        FT_REF=pl.format("{}-{}", pl.lit(vessel.name), "trip"),
        FT_DDAT=_time("departure").dt.strftime(_DAY_FORMAT),
        FT_DTIME=_time("departure").dt.strftime(_CLOCK_FORMAT),
        FT_LDAT=_time("landing").dt.strftime(_DAY_FORMAT),
        FT_LTIME=_time("landing").dt.strftime(_CLOCK_FORMAT),
        LE_CDAT=pl.col("date").dt.strftime(_DAY_FORMAT),
        LE_GEAR=pl.lit(segment.metier.partition("_")[0]),
        LE_RECT=pl.col("rectangle").cast(pl.String),
        LE_MET=pl.lit(segment.metier),
        **{f"LE_KG_{code}": kg[code] for code in kg},
        **{f"LE_EURO_{code}": (kg[code] * euros).round(2) for code, euros in _EUROS_PER_KG.items()},
    )


def _time(hours: str) -> pl.Expr:
    """From a column of hours since the first day, to the minute."""
    start = pl.lit(_FIRST_DAY).cast(pl.Datetime)
    return start + pl.duration(minutes=(pl.col(hours) * 60).round().cast(pl.Int64))
