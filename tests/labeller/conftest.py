from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from fishgrounds.labeller.session import Session
from fishgrounds.labeller.store import LabelFile
from fishgrounds.tables import ReadOptions
from fishgrounds.tracks.fleet import FleetInputs, open_fleet


@pytest.fixture(scope="session")
def positions():
    """Three simulated trawlers in the open Pacific that ping every ten minutes and tow twice."""
    knots = np.repeat([9.0, 3.0, 9.0, 3.0, 9.0], 20)
    time = pl.datetime_range(
        datetime(2021, 9, 1, tzinfo=UTC),
        datetime(2021, 9, 1, 16, 30, tzinfo=UTC),
        "10m",
        eager=True,
    )
    lon = (179.5 + np.cumsum(knots / 360) + 180) % 360 - 180
    return pl.concat(
        pl.DataFrame({"vessel": name, "time": time, "lon": lon, "lat": 2.0 + place, "speed": knots})
        for place, name in enumerate(["<b>A</b>", "=B", "鲁荣渔 007"])
    ).with_columns(gear=pl.lit("OTB"))


@pytest.fixture(scope="session")
def tracks(positions):
    with open_fleet(FleetInputs(positions)) as fleet:
        return fleet.all_tracks()


@pytest.fixture
def labels_path(tmp_path):
    return tmp_path / "labels.csv"


@pytest.fixture
def start(tracks, labels_path):
    """Starts a sitting on the same fleet and labels file."""
    return lambda: Session(tracks, LabelFile(labels_path, ReadOptions()), "UTC")
