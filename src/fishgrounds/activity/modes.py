"""The speeds at which a fleet, a vessel or a few days of its track tow and steam."""

import numpy as np

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.steps import SPEED_BIN_KNOTS, SPEED_BINS

TOW, TOW_SPREAD, STEAM, STEAM_SPREAD, TOW_SHARE = range(5)  # the columns of a row of modes
STILL_KNOTS = 0.5
KNOTS = np.arange(SPEED_BINS) * SPEED_BIN_KNOTS

_SLOWEST_TOW, _FASTEST_OTTER_TOW, _FASTEST_BEAM_TOW = 1.8, 5.3, 7.0
_LEAST_SPREAD, _MOST_SPREAD = 0.25, 0.9
_STEAM_OVER_TOW = 1.5
_PRIOR_HOURS = 3.0
_STEPS = 15


def fleet_modes(speed_hours: Floats) -> Floats:
    """Start from the highest peak among towing speeds."""
    peaks = np.convolve(speed_hours, np.hanning(11), "same")
    tow = _highest(peaks + 1e-9 * -np.abs(KNOTS - 3.2), _SLOWEST_TOW, _FASTEST_OTTER_TOW)
    # Beam trawlers tow as fast as small boats steam. They spend most of their time so, and steam faster still.
    beam, moving = _highest(peaks, _FASTEST_OTTER_TOW, _FASTEST_BEAM_TOW), speed_hours[KNOTS >= STILL_KNOTS].sum()
    if (
        speed_hours[np.abs(KNOTS - beam) < 0.8].sum() > 0.5 * moving
        and speed_hours[1.4 * beam < KNOTS].sum() > 0.08 * moving
    ):
        tow = beam
    return fit_modes(speed_hours[None], np.array([[tow, 0.5, max(8.5, 1.6 * tow), 1.3, 0.0]]))[0]


def _highest(peaks: Floats, low: float, high: float) -> float:
    return float(KNOTS[np.where((low <= KNOTS) & (high >= KNOTS), peaks, -np.inf).argmax()])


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
        prior, mode = priors[row], modes[row]
        fastest = max(_FASTEST_OTTER_TOW, prior[TOW] + 0.3)
        mode[TOW_SPREAD] = max(prior[TOW_SPREAD], 0.7)  # wide at first, to find a peak away from the prior
        shares, sums = np.full(3, 1 / 3), np.zeros((3, 3))
        for _ in range(_STEPS):
            sums[:] = 0
            for place in range(int(STILL_KNOTS / SPEED_BIN_KNOTS), SPEED_BINS - 1):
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
                mode[column + 1] = np.sqrt((scatter + _PRIOR_HOURS * prior[column + 1] ** 2) / hours)
            mode[TOW] = min(max(mode[TOW], _SLOWEST_TOW), fastest)
            mode[TOW_SPREAD] = min(max(mode[TOW_SPREAD], _LEAST_SPREAD), _MOST_SPREAD)
            mode[STEAM] = max(mode[STEAM], _STEAM_OVER_TOW * mode[TOW], 5.5)
            mode[STEAM_SPREAD] = min(max(mode[STEAM_SPREAD], 0.7), 0.2 * mode[STEAM])
            for part in range(3):
                shares[part] = (sums[part, 0] + 0.1) / (sums[0, 0] + sums[1, 0] + sums[2, 0] + 0.3)
        mode[TOW_SHARE] = shares[0] / (shares[0] + shares[2])
    return modes
