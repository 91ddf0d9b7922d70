"""The speeds at which a fleet, a vessel or a few days of its track tow and steam."""

import numpy as np

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.steps import SPEED_BIN_KNOTS, SPEED_BINS

TOW, TOW_SPREAD, STEAM, STEAM_SPREAD = range(4)  # the columns of a row of modes
STILL_KNOTS = 0.5

_SLOWEST_TOW, _FASTEST_OTTER_TOW, _FASTEST_BEAM_TOW = 1.8, 5.3, 7.0
_LEAST_SPREAD, _MOST_SPREAD = 0.25, 0.9
_STEAM_OVER_TOW = 1.5
_USUAL_TOW = 3.2
_PRIOR_HOURS, _PEAK_HOURS = 3.0, 8.0
_FIRST_MOVING = round(STILL_KNOTS / SPEED_BIN_KNOTS)
_STEPS = 15


def fleet_modes(speed_hours: Floats) -> Floats:
    beam = _own_peak(speed_hours, _FASTEST_OTTER_TOW + 0.2, _FASTEST_BEAM_TOW, 0.08)
    tow = (
        beam or _USUAL_TOW
    )  # beam trawlers tow as fast as small boats steam, and steam faster still
    return fit_modes(speed_hours[None], np.array([[tow, 0.5, max(8.5, 1.6 * tow), 1.3]]))[0]


@kernel
def _own_peak(speed_hours: Floats, low: float, high: float, least_faster: float) -> float:
    """The speed in this range at which much of the moving time is spent, if some is spent much faster. Else 0."""
    total = np.cumsum(speed_hours)
    moving = total[-2] - total[_FIRST_MOVING - 1]
    peak, most = 0, 0.0
    for place in range(round(low / SPEED_BIN_KNOTS), round(high / SPEED_BIN_KNOTS) + 1):
        near = total[place + 5] - total[place - 6] + total[place + 2] - total[place - 3]
        if near > most:
            peak, most = place, near
    near, faster = total[peak + 5] - total[max(peak - 6, 0)], total[-2] - total[int(1.4 * peak)]
    return (
        peak * SPEED_BIN_KNOTS
        if near >= max(_PEAK_HOURS, 0.4 * moving) and faster >= least_faster * moving
        else 0.0
    )


@kernel
def bell(knots: float, centre: float, spread: float) -> float:
    return np.exp(-0.5 * ((knots - centre) / spread) ** 2) / (2.5066 * spread)


@kernel
def manoeuvring(knots: float) -> float:
    """The density of speeds when neither towing nor steaming: any, but more often slow."""
    return 0.2 / (1 + (knots / 4.5) ** 4)


@kernel
def fit_modes(speed_hours: Floats, priors: Floats) -> Floats:
    """Fit towing, steaming and manoeuvring to each row of hours by speed, by EM, leaning on its row of priors."""
    modes = priors.copy()
    for row in range(len(modes)):
        prior, mode = priors[row].copy(), modes[row]
        fastest = _FASTEST_OTTER_TOW if prior[TOW] <= _FASTEST_OTTER_TOW else _FASTEST_BEAM_TOW
        peak = _own_peak(speed_hours[row], _SLOWEST_TOW, fastest, 0.03)
        if peak and abs(peak - prior[TOW]) > 1:  # another fishery than the rest's
            prior[TOW] = mode[TOW] = peak
        mode[TOW_SPREAD] = max(
            prior[TOW_SPREAD], 0.7
        )  # wide at first, to find a peak away from the prior
        shares, sums = np.full(3, 1 / 3), np.zeros((3, 3))
        for _ in range(_STEPS):
            sums[:] = 0
            for place in range(_FIRST_MOVING, SPEED_BINS - 1):
                if speed_hours[row, place] > 0:
                    knots = place * SPEED_BIN_KNOTS
                    tow = shares[0] * bell(knots, mode[TOW], mode[TOW_SPREAD])
                    steam = shares[1] * bell(knots, mode[STEAM], mode[STEAM_SPREAD])
                    other = shares[2] * manoeuvring(knots)
                    for part, density in enumerate((tow, steam, other)):
                        hours = speed_hours[row, place] * density / (tow + steam + other)
                        sums[part, 0] += hours
                        sums[part, 1] += hours * knots
                        sums[part, 2] += hours * knots * knots
            for part, column in enumerate((TOW, STEAM)):
                hours = sums[part, 0] + _PRIOR_HOURS
                centre = (sums[part, 1] + _PRIOR_HOURS * prior[column]) / hours
                scatter = sums[part, 2] - 2 * centre * sums[part, 1] + centre**2 * sums[part, 0]
                mode[column] = centre
                mode[column + 1] = np.sqrt(
                    (scatter + _PRIOR_HOURS * prior[column + 1] ** 2) / hours
                )
            mode[TOW] = min(max(mode[TOW], _SLOWEST_TOW), fastest)
            mode[TOW_SPREAD] = min(max(mode[TOW_SPREAD], _LEAST_SPREAD), _MOST_SPREAD)
            mode[STEAM] = max(mode[STEAM], _STEAM_OVER_TOW * mode[TOW], 5.5)
            mode[STEAM_SPREAD] = min(max(mode[STEAM_SPREAD], 0.7), 0.2 * mode[STEAM])
            for part in range(3):
                shares[part] = (sums[part, 0] + 0.1) / (sums[0, 0] + sums[1, 0] + sums[2, 0] + 0.3)
        if mode[TOW] > max(prior[TOW] + 0.5, _FASTEST_OTTER_TOW - 0.4) and shares[1] < 0.05:
            mode[:] = prior  # so fast, with nothing faster, is a slow passage
    return modes
