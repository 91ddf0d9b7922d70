"""Format 3 has a second method for one fleet. A model from format 2 keeps the first."""

import json
import sys

import numpy as np

from fishgrounds.forecast.state import State

_REGRESSION_FIELDS = (
    "prior_total_weight",
    "prior_share_of_first_map",
    "prior_precision",
    "least_deviation",
)


def migrate(arrays: State) -> State:
    if "state.fleet" not in arrays:
        return arrays
    fleet = json.loads(arrays["state.fleet"].item())
    settings = fleet["settings"]
    settings["method"] = {name: settings.pop(name) for name in _REGRESSION_FIELDS}
    fleet["maps"]["largest_catchability_weight"] = sys.float_info.max  # there was no limit
    return {**arrays, "state.fleet": np.array(json.dumps(fleet))}
