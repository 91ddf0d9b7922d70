"""From evidence at each ping to unbroken stretches of fishing."""

import numpy as np

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.steps import Flags


@kernel
def best_segments(evidence: Floats, switch_cost: Floats) -> Flags:
    """The pings to call fishing so that their evidence, less the cost of each switch, is greatest.

    Both are in log odds. `switch_cost` is that of changing state just before the ping. This is
    Viterbi's (1967) algorithm for two states, where only one state's advantage matters:

        advantage[i] = evidence[i] + clip(advantage[i - 1], -switch_cost[i], switch_cost[i])

    >>> best_segments(np.array([3.0, -1, 3, -5, -5]), np.ones(5)).tolist()
    [True, True, True, False, False]
    """
    advantage = np.empty(len(evidence))
    carried = 0.0
    for ping in range(len(evidence)):
        carried = min(max(carried, -switch_cost[ping]), switch_cost[ping]) + evidence[ping]
        advantage[ping] = carried

    fishing = np.empty(len(evidence), np.bool_)
    is_fishing = False
    next_cost = 0.0
    for ping in range(len(evidence) - 1, -1, -1):
        if abs(advantage[ping]) >= next_cost:  # otherwise it is best to match the next ping
            is_fishing = advantage[ping] > 0
        fishing[ping] = is_fishing
        next_cost = switch_cost[ping]
    return fishing
