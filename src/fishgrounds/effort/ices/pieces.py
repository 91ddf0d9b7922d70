"""Each step of logged fishing, cut by c-square, with the seabed that it swept."""

from dataclasses import replace

import numpy as np
import polars as pl

from fishgrounds.effort.calendar import Calendar
from fishgrounds.effort.ices.benthis import DANISH_SEINE, SCOTTISH_SEINE, swept_km2
from fishgrounds.effort.ices.columns import with_seabed_contact
from fishgrounds.effort.ledger import build_logged_ledger
from fishgrounds.effort.settings import EffortSettings
from fishgrounds.effort.states import IDLE_KNOTS, States
from fishgrounds.geo.ices import C_SQUARES, off_c_square_edges
from fishgrounds.geo.sphere import KM_PER_NAUTICAL_MILE
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import Flags, in_hours

_LONGEST_STRAIGHT_HOURS = 0.5  # over longer steps a tow turns, so positions understate its speed


def cut_by_c_square(
    tracks: Tracks, state: States, is_towing: Flags, calendar: Calendar, settings: EffortSettings
) -> pl.DataFrame:
    """The logged ledger, with `knots`, `swept_km2` and `subsurface_km2`.

    Swept area is zero for a gear that is not dragged over the seabed, and null for an unknown one.
    """
    assert tracks.spells is not None
    moved = replace(tracks, lon=off_c_square_edges(tracks.lon), lat=off_c_square_edges(tracks.lat))
    pieces = build_logged_ledger(moved, state, calendar, C_SQUARES, settings.interval_rule)
    ping = pieces["ping"].to_numpy()
    contact = with_seabed_contact(tracks.spells).select(
        "benthis", "width_km", "usual_knots", "subsurface_share", "may_touch_seabed"
    )
    over_ground = tracks.km[ping] / tracks.hours[ping] / KM_PER_NAUTICAL_MILE
    steps = contact[pieces["spell"]].with_columns(
        ms=pieces["ms"],
        knots=np.where(np.isnan(tracks.knots[ping]), over_ground, tracks.knots[ping]),
        lacks_speed=np.isnan(tracks.speed[ping]) & (tracks.hours[ping] > _LONGEST_STRAIGHT_HOURS),
        is_towing=is_towing[ping],
    )
    swept = steps.select("knots", "subsurface_share", swept_km2=_swept_km2())
    subsurface_km2 = swept["swept_km2"] * swept["subsurface_share"].fill_null(0)
    return pieces.with_columns(swept["knots"], swept["swept_km2"], subsurface_km2=subsurface_km2)


def _swept_km2() -> pl.Expr:
    """A trawl sweeps only while it is towed. A seine's formula is for the whole of a haul."""
    benthis = pl.col("benthis")
    at_least_usual = pl.max_horizontal("knots", "usual_knots")
    knots = pl.when("lacks_speed").then(at_least_usual).otherwise("knots")

    # Many models know only fishing. A trawl that slow is being shot or hauled; a dredge is not.
    is_fast_enough = (knots >= IDLE_KNOTS) | benthis.str.starts_with("DRB")
    is_seine = benthis.is_in([DANISH_SEINE, SCOTTISH_SEINE])
    sweeps = is_seine | (pl.col("is_towing") & is_fast_enough)
    area = swept_km2(benthis, in_hours(pl.col("ms")), pl.col("width_km"), knots)
    return (
        pl.when(benthis.is_not_null())
        .then(area * sweeps)
        .when(~pl.col("may_touch_seabed"))
        .then(0.0)
    )
