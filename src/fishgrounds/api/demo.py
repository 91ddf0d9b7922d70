"""Both jobs on simulated data."""

import json
import os
from pathlib import Path

import shapely

from fishgrounds.api.demo_forecast import demo_forecast
from fishgrounds.api.effort import map_effort
from fishgrounds.effort.result import Effort
from fishgrounds.forecast.results import Forecast
from fishgrounds.progress import Progress, silent
from fishgrounds.simulate.fleet import simulate_fleet
from fishgrounds.tables import output_file, write_csv

_ZONES = (
    (
        {"name": "Nursery", "closed_from": "10-01 12:00", "closed_to": "10-08 12:00"},
        (120.9, 38.1, 121.2, 38.4),
    ),
    ({"name": "Central ground"}, (121.8, 37.8, 122.6, 38.4)),
)


def run_demo(out: str | os.PathLike[str], progress: Progress = silent) -> tuple[Effort, Forecast]:
    """Write simulated inputs to `out/inputs`, and run both jobs on them into `out/effort` and `out/forecast`."""
    out, fleet = Path(out), simulate_fleet()
    inputs = {name: out / "inputs" / f"simulated_{name}.csv" for name in vars(fleet)}
    for name, path in inputs.items():
        with output_file(path) as draft:
            write_csv(getattr(fleet, name), draft)
    zones = out / "inputs" / "simulated_zones.geojson"
    features = [
        {
            "type": "Feature",
            "properties": properties,
            "geometry": shapely.box(*bounds).__geo_interface__,
        }
        for properties, bounds in _ZONES
    ]
    with output_file(zones) as draft:
        draft.write_text(
            json.dumps({"type": "FeatureCollection", "features": features}), encoding="utf-8"
        )
    effort = map_effort(
        inputs["positions"],
        out / "effort",
        vessels=inputs["vessels"],
        landings=inputs["landings"],
        zones=zones,
        cell=0.05,
        notice="This fleet, its landings and its zones are simulated. The figures say nothing about real fishing.",
        progress=progress,
    )
    return effort, demo_forecast(out, progress)
