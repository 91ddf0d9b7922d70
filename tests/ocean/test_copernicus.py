"""The Copernicus Marine toolbox is replaced by mocks that keep its installed signatures."""

import sys
from unittest.mock import create_autospec

import numpy as np
import pytest
from ocean.grids import grid, means, rows, save, wavy
from pytest import approx

from fishgrounds.api.ocean import fetch_ocean
from fishgrounds.errors import InputError
from fishgrounds.ocean import STUDY_VARIABLES, read_ocean
from fishgrounds.web import DownloadError

LEVELS = [0.494, 92.326, 109.729, 318.127]
PROFILES = {"thetao": [25, 20, 18, 10], "so": [34, 35, 35, 35]}


def product(name):
    """A global band as the service stores it: from -180, with pixels on the cells' edges and heights for depths."""
    place = {"name": name, "lon": np.arange(-180, 180, 0.5), "lat": np.arange(-6, 6.1, 0.5)}
    if name in PROFILES:
        dataset = grid(
            np.reshape(PROFILES[name][::-1], (-1, 1, 1)), depth=-np.array(LEVELS[::-1]), **place
        )
        dataset = dataset.rename(depth="elevation")
    else:
        dataset = grid(lambda lon, lat: wavy(lon, lat) / 50, units="m", **place)
    dataset.time.encoding["units"] = "hours since 1950-01-01"
    return dataset.rename(lon="longitude", lat="latitude").chunk()


def open_dataset(
    *, minimum_longitude, maximum_longitude, minimum_latitude, maximum_latitude, **rest
):
    """Cut a made-up product with the toolbox's own code, which needs no network."""
    from copernicusmarine.core_functions.request_structure import SubsetRequest
    from copernicusmarine.download_functions.subset_xarray import subset

    box = {"minimum_x": minimum_longitude, "maximum_x": maximum_longitude}
    asked = SubsetRequest(
        username="", minimum_y=minimum_latitude, maximum_y=maximum_latitude, **box, **rest
    )
    limits = (
        asked.get_geographical_parameters({}),
        asked.get_temporal_parameters({}),
        asked.get_depth_parameters({}),
    )
    return subset(
        product(*asked.variables), asked.variables, *limits, asked.coordinates_selection_method
    )


@pytest.fixture
def toolbox(monkeypatch):
    toolbox = pytest.importorskip("copernicusmarine")
    monkeypatch.setattr(
        toolbox, "open_dataset", create_autospec(toolbox.open_dataset, side_effect=open_dataset)
    )
    return toolbox


@pytest.fixture
def logged_in(toolbox, monkeypatch):
    monkeypatch.setattr(toolbox, "login", create_autospec(toolbox.login, return_value=True))
    return toolbox


def test_all_gives_every_variable_of_the_studies(logged_in, server, tmp_path):
    server.datasets["CRW_sst_v3_1_monthly"] = grid(26, name="sea_surface_temperature")
    server.datasets["esa-cci-chla-monthly-v6-0"] = grid(0.2, name="chlor_a")
    server.files["/nina34"] = b"2020 2020\n2020" + b" 0.6" * 12 + b"\n-99.99\n"
    fetch_ocean(
        "all",
        "175,-175,-5,5",
        2020,
        tmp_path,
        server=f"{server.url}/erddap",
        sources={"nino34": f"{server.url}/nina34"},
    )
    matched = read_ocean(tmp_path).cell_means(rows(cells=[(-177.5, 2.5)]), 5).drop_nulls()
    assert tuple(matched.columns[3:]) == STUDY_VARIABLES
    assert matched.select("sst", "sss", "temp_100").row(0) == approx((26, 34, 19.12), abs=0.005)
    service = logged_in.open_dataset.call_args.kwargs["service"]
    assert service in [known.value for known in logged_in.CopernicusMarineServiceNames]


@pytest.mark.parametrize(
    ("west", "east"), [(175, 185), (170, 180), (-180, -170), (-5, 5), (100, 360), (0, 360)]
)
def test_any_region_gives_the_products_own_means(logged_in, tmp_path, west, east):
    fetch_ocean("ssh", (west, east, -5, 5), 2020, tmp_path / "ocean")
    where = {"cells": [(west + 2.5, -2.5), (east - 2.5, 2.5)], "variable": "ssh"}
    assert means(tmp_path / "ocean", **where) == approx(
        means(save(product("zos"), tmp_path / "zos.nc"), **where)
    )


def test_no_login_gives_a_message_and_no_prompt(toolbox, monkeypatch, tmp_path):
    """The toolbox's real login check, with an empty home folder."""
    login = "copernicusmarine.core_functions.credentials_utils"
    monkeypatch.setattr(f"{login}.COPERNICUSMARINE_SERVICE_USERNAME", None)
    monkeypatch.setattr(f"{login}.DEFAULT_CLIENT_BASE_DIRECTORY", tmp_path)
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr("click.prompt", lambda *_, **__: pytest.fail("prompted"))
    with pytest.raises(InputError, match="copernicusmarine login"):
        fetch_ocean("ssh", "175,-175,-5,5", 2020, tmp_path)
    toolbox.open_dataset.assert_not_called()


def test_a_retired_id_gives_a_message(logged_in, tmp_path):
    logged_in.open_dataset.side_effect = logged_in.DatasetNotFound("old")
    with pytest.raises(DownloadError, match=r"DatasetNotFound.*--source"):
        fetch_ocean("ssh", "175,-175,-5,5", 2020, tmp_path, sources={"ssh": "old:zos"})
    assert logged_in.open_dataset.call_args.kwargs["dataset_id"] == "old"


def test_no_toolbox_gives_a_message(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "copernicusmarine", None)
    with pytest.raises(InputError, match=r"install fishgrounds\[copernicus\]"):
        fetch_ocean("ssh", "175,-175,-5,5", 2020, tmp_path)
