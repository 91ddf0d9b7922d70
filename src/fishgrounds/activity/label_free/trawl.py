"""Trawls. Fishing is towing, with the shooting, hauling and short pauses around it.

The gear gives a first idea of the towing speed, and the vessel's own track corrects it.
"""

from dataclasses import replace

import numpy as np

from fishgrounds.activity.label_free.passage import slow_passages
from fishgrounds.activity.possible import on_open_water
from fishgrounds.activity.tows.finder import Tows, find_tows
from fishgrounds.activity.tows.rules import TowRules
from fishgrounds.activity.tows.speeds import STEAM, TOW, USUAL_MODES, hours_by_speed
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.headway import measure_headway
from fishgrounds.tracks.motion import ping_minutes, reports_speed
from fishgrounds.tracks.prepare import Tracks
from fishgrounds.tracks.steps import SPEED_BIN_KNOTS, Flags, speed_bins

RULES = TowRules()
# Many VMS report whole knots, and a beam trawler's speed over the ground swings with the tide.
_BEAM_RULES = RULES._replace(
    fastest_otter_tow_knots=7.8,
    fastest_beam_tow_knots=7.8,
    least_tow_spread_knots=0.6,
    burst_over_tow_knots=1.5,
    passage_knots=10.0,
)
_MAY_BE_BEAM = ("TBB", "TX", "NK")  # a beam trawl, a trawl of unstated kind, and unknown gear
_BEAM_STEAM_OVER_TOW = 1.7
_STOPPED_KNOTS = 1.0
_SLOWEST_FAST_TOW_KNOTS = 5.0
_PEAK_BINS = 10  # a knot on each side
_PEAK_SHARE_IF_BEAM = 0.4  # of the moving time
_PEAK_SHARE_IF_UNSURE = 0.55
_LEAST_PEAK_HOURS = 6.0
_WINDOW_HOURS = 12.0
_STEAMING_STRAIGHTNESS = 0.8
_UNSEEN_BEAM_KNOTS = 6.0
_SPARSE_MINUTES = 45


def trawling(tracks: Tracks, eligible: Flags) -> Tows:
    """The tows among the eligible pings. Fast beam trawling is found apart, by its own rules."""
    eligible = eligible & on_open_water(tracks)
    # A beam trawler may take another trawl on some trips, and tows that one slowly.
    may_be_beam = tracks.gear_names.has_code(*_MAY_BE_BEAM)[tracks.gear]
    fast_knots = _fast_towing_knots(tracks, eligible & may_be_beam)
    tows_fast = may_be_beam & (fast_knots > 0)[tracks.vessel]

    tows_slowly = eligible & ~tows_fast
    tows = find_tows(tracks, tows_slowly, _own_priors(tracks, tows_slowly), RULES)
    if tows_fast.any():
        beamers, rows = tracks.of_vessels(fast_knots > 0)
        fast_eligible = (eligible & tows_fast)[rows]
        fast_tows = find_tows(beamers, fast_eligible, _beam_priors(fast_knots), _BEAM_RULES)
        for name, values in vars(tows).items():
            values[tows_fast] = getattr(fast_tows, name)[tows_fast[rows]]
    on_passage = slow_passages(tracks, tows.towing)
    return replace(tows, towing=tows.towing & ~on_passage, in_haul=tows.in_haul & ~on_passage)


def _own_priors(tracks: Tracks, eligible: Flags) -> Floats:
    """For each vessel, an otter trawler's usual modes, with its own commonest slow speed."""
    hours = tracks.observed_hours * eligible
    peak_knots, peak_hours, _ = _speed_peaks(tracks, hours, _STOPPED_KNOTS, _SLOWEST_FAST_TOW_KNOTS)
    priors = np.tile(USUAL_MODES, (len(tracks.names), 1))
    is_clear = peak_hours >= _LEAST_PEAK_HOURS
    priors[is_clear, TOW] = np.maximum(peak_knots[is_clear], RULES.slowest_tow_knots)
    return priors


def _beam_priors(fast_knots: Floats) -> Floats:
    priors = np.tile(USUAL_MODES, (len(fast_knots), 1))
    priors[:, TOW] = fast_knots
    priors[:, STEAM] = _BEAM_STEAM_OVER_TOW * fast_knots
    return priors


def _fast_towing_knots(tracks: Tracks, eligible: Flags) -> Floats:
    """For each vessel, its speed if it tows as fast as small boats steam, and else 0.

    Large beam trawlers do. It takes a clear peak of speeds, at which the vessel gets nowhere.
    """
    if not eligible.any():
        return np.zeros(len(tracks.names))
    hours = tracks.observed_hours * eligible
    is_named_beam = tracks.gear_names.has_code("TBB")[tracks.gear]
    is_beam = 2 * tracks.sum_by_vessel(hours * is_named_beam) > tracks.sum_by_vessel(hours)

    peak_knots, peak_hours, moving_hours = _speed_peaks(
        tracks, hours, RULES.slowest_tow_knots, np.inf
    )
    least_share = np.where(is_beam, _PEAK_SHARE_IF_BEAM, _PEAK_SHARE_IF_UNSURE)
    is_fast = (
        (peak_knots >= _SLOWEST_FAST_TOW_KNOTS)
        & (peak_knots <= _BEAM_RULES.fastest_beam_tow_knots)
        & (peak_hours >= np.maximum(least_share * moving_hours, _LEAST_PEAK_HOURS))
    )
    if is_fast.any():
        is_fast &= _straightness_at(tracks, hours, peak_knots, is_fast) < _STEAMING_STRAIGHTNESS

    # Sparse positions alone do not show the speed of a tow, so there only the gear can tell.
    is_unseen = ~reports_speed(tracks) & (ping_minutes(tracks, eligible) > _SPARSE_MINUTES)
    return np.where(is_beam & is_unseen, _UNSEEN_BEAM_KNOTS, peak_knots * is_fast)


def _speed_peaks(
    tracks: Tracks, hours: Floats, slowest: float, fastest: float
) -> tuple[Floats, Floats, Floats]:
    """For each vessel: its commonest speed in that range, the hours near it, and all of them."""
    # Where there are reported speeds, the steps without one would only blur the peak.
    is_usable = ~np.isnan(tracks.speed) | ~reports_speed(tracks)[tracks.vessel]
    by_speed = hours_by_speed(tracks.starts, speed_bins(tracks.knots), hours * is_usable)[:, :-1]
    bins = np.arange(by_speed.shape[1])
    by_speed *= (bins >= slowest / SPEED_BIN_KNOTS) & (bins <= fastest / SPEED_BIN_KNOTS)
    is_near = np.abs(bins[:, None] - bins) <= _PEAK_BINS
    near_hours = by_speed @ is_near
    peak = near_hours.argmax(axis=1)
    peak_hours = near_hours.max(axis=1)
    mean_bin = (by_speed * is_near[peak]) @ bins / np.maximum(peak_hours, 1e-9)
    return mean_bin * SPEED_BIN_KNOTS, peak_hours, by_speed.sum(axis=1)


def _straightness_at(tracks: Tracks, hours: Floats, knots: Floats, chosen: Flags) -> Floats:
    """For each chosen vessel, how straight it goes when it is near that speed."""
    first, last = tracks.trip_ends
    own = chosen[tracks.vessel[first]]
    headway = measure_headway(tracks, first[own], last[own], _WINDOW_HOURS)
    is_near = np.abs(tracks.knots - knots[tracks.vessel]) <= _PEAK_BINS * SPEED_BIN_KNOTS
    # Against the logged speed, since sparse positions miss the turns between them.
    straightness = headway.knots / np.maximum(knots, 1)[tracks.vessel]
    return tracks.mean_by_vessel(straightness, hours * is_near)
