"""From format 1, of release 0.1.0, to format 2.

Format 1 held only what a model had learnt, and left its constants in the code. It knew `auto`'s
features and the networks' weights by their order, where format 2 names them.
"""

import json
import math
from typing import Any

import numpy as np

from fishgrounds.forecast.state import State, nested, unnested

_Json = dict[str, Any]
_Shapes = dict[str, tuple[int, ...]]


def migrate(arrays: State) -> State:
    header = json.loads(arrays["header"].item())
    state = _model_state(header["model"], unnested("state", arrays))
    return {
        "header": _as_array(_header(header)),
        "cells": arrays["cells"],
        **nested("state", state),
    }


def _as_array(plain: _Json) -> np.ndarray:
    return np.array(json.dumps(plain))


def _model_state(name: str, state: State) -> State:
    if name == "auto":
        return _auto_state(state)
    if name in ("climatology", "last-value"):
        settings = {"climatology_months": 180, "neighbours": 4, "distance_power": 2}
        return {"settings": _as_array(settings)}
    if name in _DESIGNS:
        return _published_state(name, state)
    return state  # of a model that its user registered


# What every model has

_FORECAST_SETTINGS = {
    "screening": None,
    "ocean": {"record_months": 348, "anomaly_memory_months": 6, "reads_past_catch": False},
    "evidence": {
        "window_months": 120,
        "recent_months": 12,
        "little_history_months": 3,
        "season_reach_months": 1,
        "least_months_to_judge_season": 24,
        "flags_cells_not_fished_lately": False,
    },
    "usual_cpue_months": 180,
    "ranking_baselines": None,
}
_SPREAD_TERMS = {
    "forecast_offset": 0.1,
    "months_fished_power": -0.5,
    "unknown_relative_effort": 0.25,
    "log_effort_limits": [-3, 2],
    "most_months_since_fished": 120,
}


def _header(old: _Json) -> _Json:
    intervals = old["intervals"]
    quantiles = {
        lead: {"root_forecasts": roots, "lower": lower, "upper": upper}
        for lead, (roots, lower, upper) in intervals["bounds"].items()
    }
    unit_check = {
        "mean_cpue": intervals["mean_cpue"],
        "last_month": old["origin"],
        "months": 36,
        "largest_ratio": 1.5,
    }
    unknown: _Json = {"gears": [], "set_types": [], "fleet": None}
    return old | {
        "format_version": 2,
        "subject": old["subject"] | unknown | {"unit_check": unit_check},
        "settings": _FORECAST_SETTINGS,
        "skill": _skill(old["skill"]),
        "ocean_gain": None,
        "ocean_range": {"bounds": old["ocean_range"], "tolerance": 1e-5},
        "intervals": {
            "mean_cpue": intervals["mean_cpue"],
            "median_effort": intervals["usual_effort"],
            "small_cpue": intervals["least_catch_rate"],
            "spread_terms": _SPREAD_TERMS,
            "spread_coefficients": [*intervals["coefficients"], 0],
            "quantiles": quantiles,
        },
    }


def _skill(old: _Json) -> _Json:
    """Its trial had one baseline, and no test of whether a gain was more than chance."""
    verdicts = ["worse" if (gain or 0) < 0 else "no clear gain" for gain in old["skill"]]
    baselines = ["climatology"] * len(verdicts)
    return old | {"baseline": baselines, "gain": old["skill"], "verdict": verdicts}


# `auto`

_COMPONENT_FIELDS = (
    *("name", "variance", "east_west_cells", "north_south_cells"),
    *("memory_months", "cycles_per_year"),
)


def _kernel(name: str, noise: float, sampling: float, components: list[tuple]) -> _Json:
    return {
        "name": name,
        "components": [dict(zip(_COMPONENT_FIELDS, row, strict=True)) for row in components],
        "noise_variance": noise,
        "sampling_variance": sampling,
        "least_correlation": 1e-6,
    }


_KERNELS = [
    _kernel(
        "oceanic",
        noise=0.03,
        sampling=0.04,
        components=[
            ("level", 0.45, 14, 5, 300, 0),
            ("yearly cycle", 0.1, 10, 2.5, 300, 1),
            ("half-yearly cycle", 0.02, 6, 1.6, 180, 2),
            ("wide anomaly", 0.045, 10, 3, 7, 0),
            ("brief anomaly", 0.07, 3, 1.5, 1.5, 0),
            ("local anomaly", 0.011, 1, 0.7, 30, 0),
        ],
    ),
    _kernel(
        "noisy",
        noise=0.3,
        sampling=0.3,
        components=[
            ("level", 0.3, 10, 10, 200, 0),
            ("yearly cycle", 0.06, 20, 20, 200, 1),
            ("anomaly", 0.04, 10, 10, 4, 0),
        ],
    ),
    _kernel(
        "patchy",
        noise=0.08,
        sampling=0.12,
        components=[
            ("level", 0.5, 2, 2, 200, 0),
            ("yearly cycle", 0.08, 3, 3, 200, 1),
            ("anomaly", 0.08, 2, 2, 4, 0),
        ],
    ),
]
_TILING = {
    "most_cells_untiled": 170,
    "owned_cells": 48,
    "observed_cells": 84,
    "radius_margin_cells": 1e-6,
}
_CHANNEL_SETTINGS = {
    "cpue_offset": 0.1,
    "least_forecast": 0.01,
    "share_offset": 1e-3,
    "largest_innovation": 4,
    "half_reliable_effort": 0.5,
}
_FEATURE_SETTINGS = {
    "anomaly_below_months": 60,
    "cell_means": [
        {"is_seasonal": False, "memory_months": 1, "forecast_weight": 0.1},
        {"is_seasonal": False, "memory_months": 4, "forecast_weight": 0.1},
        {"is_seasonal": False, "memory_months": 24, "forecast_weight": 0.1},
        {"is_seasonal": True, "memory_months": 18, "forecast_weight": 0.4},
        {"is_seasonal": True, "memory_months": 96, "forecast_weight": 0.4},
    ],
    "cell_mean_window_months": 240,
}
_CORRECTION_SETTINGS = {
    "tree_share": 0.4,
    "ridge_factor_limits": [0.1, 3],
    "largest_feature": 4,
    "lead_scale": 1.5,
    "lead_centre": 0.4,
}


def _auto_state(old: State) -> State:
    other_species = old["other_species"].tolist()
    ocean_variables = old["ocean"].tolist()
    setup = {
        "kernels": _KERNELS,
        "tiling": _TILING,
        "channels": {
            "settings": _CHANNEL_SETTINGS,
            "mean_cpue": old["mean_cpue"].item(),
            "cpue_ceiling": old["ceiling"].item(),
            "median_effort": old["usual_effort"].item(),
            "other_species": other_species,
            "means": old["centre"].tolist(),
            "standard_deviations": old["spread"].tolist(),
        },
        "features": _FEATURE_SETTINGS,
        "ocean_variables": ocean_variables,
        "first_month": old["first_month"].item(),
        "cells": old["cells"].tolist(),
    }
    state = {"setup": _as_array(setup), "kernel_weights": old["mix"]}
    if "trees" not in old:
        return state
    inputs = {
        "settings": _CORRECTION_SETTINGS,
        "names": _feature_names(other_species, ocean_variables),
        "means": old["ridge_centre"].tolist(),
        "standard_deviations": old["ridge_spread"].tolist(),
    }
    return state | {
        "correction.inputs": _as_array(inputs),
        "correction.ridge_coefficients": old["ridge_coefficients"],
        "correction.trees": old["trees"],
    }


def _feature_names(other_species: list[str], ocean_variables: list[str]) -> list[str]:
    estimates = [
        *("noisy kernel", "patchy kernel", "plain scale", "log scale"),
        *(f"recent mean over {months} months" for months in (1, 4, 24)),
        *(f"seasonal mean over {months} months" for months in (18, 96)),
    ]
    anomalies = ["wide anomaly", "brief anomaly", "local anomaly"]
    shares = ["season", "level", *anomalies, *(f"{name} at origin" for name in anomalies)]
    channels = ["log effort", "share of catch", *other_species] if other_species else ["log effort"]
    parts = ["mean", "season", "anomaly", "anomaly at origin"]
    return [
        *("lead", "log forecast", "posterior variance"),
        *(f"log ratio of {name}" for name in estimates),
        *(f"share of {name}" for name in shares),
        *(f"{part} of {channel}" for part in parts for channel in channels),
        *(f"ocean anomaly of {name}" for name in ocean_variables),
    ]


# The published models

_ALL_23 = {"floor": 0.0, "fill": "mean", "has_year": True, "cell_as": "mean", "order": "lon-first"}
_SET_A = _ALL_23 | {"floor": 0.1, "fill": "plane", "has_year": False}
_SET_B = _SET_A | {"cell_as": "squares"}
_DESIGNS: dict[str, _Json] = {
    "linear": _ALL_23,
    "random-forest": _ALL_23,
    "bp": _ALL_23,
    "xgboost": _ALL_23,
    "cnn-xgboost": _ALL_23,
    "cnn-sa-xgboost": _ALL_23,
    "bp-surface": _SET_A,
    "gru": _SET_A,
    "cnn-gru": _SET_B,
    "cnn-gru-attention": _SET_B,
    "cnn-gru-attention-5x6": _SET_B | {"cell_as": "strips"},
    "cnn-gru-attention-years": _SET_B | {"past_years": 3},
    "cnn-gru-attention-months": _SET_B | {"past_months": 12},
}

_BACKPROPAGATION = {"kind": "backpropagation", "hidden_units_per_input": 0.75}
_FEATURE_CNN = {"kind": "feature-cnn", "filters": [64, 32, 32]}
_CNN_GRU = {"kind": "cnn-gru", "filters": [64, 32], "pool_width": 4, "gru_units": 6}
_CNN_GRU_ATTENTION = _CNN_GRU | {"has_attention": True}
_ARCHITECTURES: dict[str, _Json] = {
    "bp": _BACKPROPAGATION,
    "cnn-xgboost": _FEATURE_CNN,
    "cnn-sa-xgboost": _FEATURE_CNN,
    "bp-surface": _BACKPROPAGATION,
    "gru": {"kind": "gru", "gru_units": 6},
    "cnn-gru": _CNN_GRU,
    "cnn-gru-attention": _CNN_GRU_ATTENTION,
    "cnn-gru-attention-5x6": _CNN_GRU_ATTENTION,
    "cnn-gru-attention-years": _CNN_GRU_ATTENTION,
    "cnn-gru-attention-months": _CNN_GRU_ATTENTION | {"kind": "cnn-gru-over-months"},
}
_UNCHANGED_ARRAYS = (
    *("coefficients", "trees", "channels"),
    *("roots", "children", "column", "threshold", "value"),
)


def _published_state(name: str, old: State) -> State:
    design = _DESIGNS[name]
    variables = old["variables"].tolist()
    scaler_names = sorted(key for key in old if key.startswith("scaler_"))
    setup = {
        "design": design | {"variables": variables},
        "area": {
            "ocean_variables": variables,
            "central_longitude": old["middle"].item(),
            "reference": {key: old[f"reference_{key}"].tolist() for key in ("cell", "lon", "lat")},
        },
        "input_scalers": [_scaler(old[key], design["floor"]) for key in scaler_names],
        "cpue_scaler": _scaler(old["cpue_scaler"], design["floor"]),
    }
    learner = {key: old[key] for key in _UNCHANGED_ARRAYS if key in old}
    if "weights" in old:
        architecture = _ARCHITECTURES[name]
        shapes = _weight_shapes(architecture, old["channels"].tolist())
        learner["architecture"] = _as_array(architecture)
        learner |= nested("weights", _named_weights(old["weights"], shapes))
    return {"setup": _as_array(setup), **nested("learner", learner)}


def _scaler(summary: np.ndarray, floor: float) -> _Json:
    lowest, span, mean = summary.tolist()
    return {"lowest": lowest, "span": span, "mean": mean, "floor": floor}


def _named_weights(all_in_a_row: np.ndarray, shapes: _Shapes) -> State:
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    parts = np.split(all_in_a_row, ends[:-1])
    return {name: part.reshape(shapes[name]) for name, part in zip(shapes, parts, strict=True)}


def _weight_shapes(architecture: _Json, channels: list[int]) -> _Shapes:
    """In the order in which format 1 joined them."""
    kind = architecture["kind"]
    inputs = channels[0]
    if kind == "backpropagation":
        width = math.floor(0.75 * inputs + 0.5)
        return _dense("hidden", inputs, width) | _dense("output", width, 1)
    if kind == "feature-cnn":
        return {
            **_dense("layers.0", inputs, 64),
            **_dense("layers.1", 64, 32),
            **_dense("layers.2", 32, 32),
            **_dense("output", 32, 1),
        }
    if kind == "gru":
        return _head(inputs, has_attention=False)
    past_channels = sum(channels[1:])
    return {
        **_dense("encoder.first.window", 3 * inputs, 64),
        **_dense("encoder.second.window", 3 * 64, 32),
        **_dense("encoder.dense", 32, 6),
        **_head(6 + past_channels, has_attention="has_attention" in architecture),
    }


def _head(inputs: int, has_attention: bool) -> _Shapes:
    attention = _dense("head.attention.key", 6, 6) | {"head.attention.context": (6, 1)}
    return {
        **_dense("head.gru.from_input", inputs, 18),
        "head.gru.state_to_gates": (6, 12),
        "head.gru.state_to_candidate": (6, 6),
        **(attention if has_attention else {}),
        **_dense("head.dense", 6, 6),
        **_dense("head.output", 6, 1),
    }


def _dense(name: str, inputs: int, outputs: int) -> _Shapes:
    return {f"{name}.weights": (inputs, outputs), f"{name}.bias": (outputs,)}
