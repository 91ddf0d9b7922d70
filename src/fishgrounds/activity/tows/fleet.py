"""The speeds at which a whole fleet tows and steams, as a prior for each vessel's own."""

import numpy as np

from fishgrounds.activity.tows.rules import TowRules
from fishgrounds.activity.tows.speeds import clear_peak, fit_modes
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.gear_table import Family

_USUAL_TOW_KNOTS = 3.2
_USUAL_TOW_SPREAD_KNOTS = 0.5
_USUAL_STEAM_KNOTS = 8.5
_USUAL_STEAM_SPREAD_KNOTS = 1.3
_USUAL_STEAM_OVER_TOW = 1.6
# Beam trawlers tow as fast as small boats steam, and steam faster still.
_SLOWEST_BEAM_TOW_KNOTS = 5.5
_BEAM_STEAMING_SHARE = 0.08
MAY_TRAWL = [Family.UNKNOWN, Family.TRAWL]


def fleet_modes(speed_hours: Floats, rules: TowRules) -> Floats:
    """A row of modes, from the fleet's hours in each bin of speed."""
    beam_knots = clear_peak(
        speed_hours,
        _SLOWEST_BEAM_TOW_KNOTS,
        rules.fastest_beam_tow_knots,
        _BEAM_STEAMING_SHARE,
        rules,
    )
    tow_knots = beam_knots or _USUAL_TOW_KNOTS
    steam_knots = max(_USUAL_STEAM_KNOTS, _USUAL_STEAM_OVER_TOW * tow_knots)
    prior = [tow_knots, _USUAL_TOW_SPREAD_KNOTS, steam_knots, _USUAL_STEAM_SPREAD_KNOTS]
    return fit_modes(speed_hours[None], np.array([prior]), rules)[0]
