"""From evidence at each ping to unbroken hauls."""

import numpy as np

from fishgrounds.compiled import kernel
from fishgrounds.geo.sphere import Floats
from fishgrounds.tracks.steps import Flags


@kernel
def best_segments(evidence: Floats, switch_cost: Floats) -> Flags:
    """The pings to call fishing so that their evidence, less the cost of each start and stop, is greatest.

    `switch_cost` is that of changing state just before the ping. This is Viterbi's algorithm for two states, where
    only the lead of one over the other matters.
    """
    lead = np.empty(len(evidence))
    carried = 0.0
    for ping in range(len(evidence)):
        carried = min(max(carried, -switch_cost[ping]), switch_cost[ping]) + evidence[ping]
        lead[ping] = carried
    fishing = np.empty(len(evidence), np.bool_)
    state, cost = False, 0.0
    for ping in range(len(evidence) - 1, -1, -1):
        state = lead[ping] > 0 if abs(lead[ping]) >= cost else state
        fishing[ping], cost = state, switch_cost[ping]
    return fishing
