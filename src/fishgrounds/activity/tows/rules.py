"""The settings of the tow finder. A trained model stores the values that it was trained with."""

from typing import NamedTuple


class TowRules(NamedTuple):
    """All are floats, so that one compiled kernel serves any set of values."""

    # The mixture of speeds: see speeds.py.
    still_knots: float = 0.5
    """Slower time is left out of the mixture."""
    slowest_tow_knots: float = 1.8
    fastest_otter_tow_knots: float = 5.3
    fastest_beam_tow_knots: float = 7.0
    first_tow_spread_knots: float = 0.7
    """Wide, so that the fit can find a peak away from its prior."""
    least_tow_spread_knots: float = 0.25
    most_tow_spread_knots: float = 0.9
    slowest_steam_knots: float = 5.5
    least_steam_over_tow: float = 1.5
    least_steam_spread_knots: float = 0.7
    most_steam_spread_share: float = 0.2
    """Of the steaming speed."""
    manoeuvring_density: float = 0.2
    """Per knot, at rest."""
    manoeuvring_knots: float = 4.5
    """The speed at which that density has halved."""
    prior_hours: float = 3.0
    """The weight of the prior speeds."""
    prior_share_hours: float = 0.1
    """Added to each part of the mixture, so that none vanishes."""
    fitting_rounds: float = 15.0
    spell_hours: float = 48.0
    """Towing speed changes with the target and the tide, so it is fitted this often."""
    spell_pings: float = 150.0
    """A spell also needs this many pings."""

    # A clear peak of speeds, far from the prior, replaces the prior.
    peak_hours: float = 8.0
    peak_share: float = 0.4
    steam_over_peak: float = 1.4
    share_steaming_past_peak: float = 0.03
    other_fishery_knots: float = 1.0
    """How far from the prior the peak must lie."""

    # A fitted tow that is fast, with nothing faster, is a slow passage, and the prior is kept.
    passage_over_prior_knots: float = 0.5
    passage_knots: float = 4.9
    passage_steaming_share: float = 0.05

    # The odds of towing at one ping: see evidence.py.
    short_step_hours: float = 0.3
    """Over a shorter step, the speed is taken from the positions."""
    stopped_knots: float = 1.5
    odd_tow_share: float = 0.1
    """Of towing time, at speeds with a wider spread."""
    odd_tow_spread_knots: float = 1.0
    steaming_share: float = 0.4
    """Of the time that is not towing."""
    slowest_possible_knots: float = 1.0
    fastest_burst_knots: float = 6.0
    burst_over_tow_knots: float = 1.0
    doubt: float = 0.25
    """In log odds, against towing at each ping."""
    least_odds: float = -4.0
    odds_outside_range: float = -1.0
    """The most that a speed too slow or too fast for any tow can have."""
    doubling_back_hours: float = 1.5
    """Over a longer step, positions alone understate the speed of a tow."""

    # From odds to tows: see finder.py.
    evidence_hours: float = 1 / 6
    """Speeds that are closer together than this repeat one another."""
    weight_after_silence: float = 0.1
    switch_cost: float = 1.0
    """In log odds, against each start and end of a tow."""
    shortest_tow_hours: float = 0.55
    passage_km: float = 3.0
    """The shortest straight way out of port that counts as a slow departure."""
    passage_straightness: float = 0.95

    # Shooting, hauling and pauses: see handling.py.
    unhandled_tow_hours: float = 1.5
    """Tows up to this usual length get no time for handling. The shares are of the excess."""
    handling_share: float = 0.4
    most_handling_hours: float = 1.0
    handling_burst_hours: float = 1 / 6
    handling_stop_hours: float = 0.25
    anchored_knots: float = 0.25
    pause_share: float = 2.0
    longest_pause_hours: float = 4.0
    pause_steaming_hours: float = 1 / 3
