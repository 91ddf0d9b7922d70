"""The Copernicus Marine toolbox without its catalogue and login, which need the service."""

import sys
from unittest.mock import create_autospec

import numpy as np
import pytest
from ocean.grids import by_step, grid, means, rows, save, wavy
from pytest import approx

from fishgrounds.api.ocean import fetch_ocean
from fishgrounds.errors import InputError
from fishgrounds.ocean import STUDY_VARIABLES, read_ocean
from fishgrounds.web import DownloadError

LEVELS = [0.494, 92.326, 109.729, 318.127]
PROFILES = {"thetao": [25, 20, 18, 10], "so": [34, 35, 35, 35]}


def product(name):
    """A band as the service stores it: from -180, with pixels on cell edges, and heights."""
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
    with pytest.raises(DownloadError, match=r"DatasetNotFound.*`sources`"):
        fetch_ocean("ssh", "175,-175,-5,5", 2020, tmp_path, sources={"ssh": "old:zos"})
    assert logged_in.open_dataset.call_args.kwargs["dataset_id"] == "old"


def test_no_toolbox_gives_a_message(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "copernicusmarine", None)
    with pytest.raises(InputError, match=r"install fishgrounds\[copernicus\]"):
        fetch_ocean("ssh", "175,-175,-5,5", 2020, tmp_path)


MONTHS = ["2020-01", "2020-02", "2020-03"]


@pytest.fixture
def bucket(logged_in, server, tmp_path, monkeypatch):
    """Three months in chunks of 20 degrees on a loopback server, read by the toolbox's own store.

    The chunk from 20 to 40 E holds only land, and so is not stored.
    """
    from copernicusmarine.core_functions.request_structure import SubsetRequest
    from copernicusmarine.download_functions.download_zarr import open_dataset_from_arco_series

    place = {"lon": np.arange(-179.5, 180), "lat": np.arange(-5.5, 6)}
    heights = grid(by_step(0.1, 0.2, 0.3), name="zos", time=MONTHS, units="m", **place)
    heights = heights.where((heights.lon < 20) | (heights.lon > 40))
    heights = heights.rename(lon="longitude", lat="latitude")
    chunks = {"zos": {"chunks": (1, 12, 20)}}
    heights.to_zarr(folder := tmp_path / "zarr", zarr_format=2, encoding=chunks)
    for file in filter(lambda file: file.is_file(), folder.rglob("*")):
        server.files[f"/bucket/geo/{file.relative_to(folder).as_posix()}"] = file.read_bytes()
    assert "/bucket/geo/zos/0.0.10" not in server.files

    def open_stored(*, minimum_longitude, maximum_longitude, chunk_size_limit=-1, **_):
        asked = SubsetRequest(
            dataset_id="", username="", minimum_x=minimum_longitude, maximum_x=maximum_longitude
        )
        return open_dataset_from_arco_series(
            "",
            f"{server.url}/bucket/geo",
            ["zos"],
            asked.get_geographical_parameters({}),
            asked.get_temporal_parameters({}),
            asked.get_depth_parameters({}),
            "outside",
            {"time": 3} if chunk_size_limit else None,  # as `download_zarr` chooses
        )

    logged_in.open_dataset.side_effect = open_stored
    # The toolbox drops the port from an address, and the loopback server needs it.
    parser = "copernicusmarine.core_functions.custom_open_zarr.parse_access_dataset_url"
    monkeypatch.setattr(parser, lambda url: url.rsplit("/", 2))
    return server


def test_only_the_chunks_needed_are_read(bucket, tmp_path, monkeypatch):
    monkeypatch.setattr("fishgrounds.ocean.tiles.BLOCK_VALUES", 150)  # a month at a time
    fetch_ocean("ssh", "175,-175,-5,5", 2020, tmp_path / "ocean")
    chunks = [path.partition("?")[0].rpartition("/")[2] for path in bucket.log if "/zos/" in path]
    assert sorted(chunks) == [f"{month}.0.{side}" for month in range(3) for side in (0, 17)]


@pytest.mark.parametrize(
    ("region", "refused", "unavailable", "cell"),
    [
        ("15,45,-5,5", ["0.0.11"], "2020-01, 2020-04", (42.5, -2.5)),
        ("175,-175,-5,5", ["0.0.0", "1.0.0", "2.0.0"], "2020-01", (-177.5, -2.5)),
    ],
    ids=["in one month at the coast", "in every month at sea"],
)
def test_a_refused_chunk_is_not_saved_as_land(bucket, tmp_path, region, refused, unavailable, cell):
    keys = [f"/bucket/geo/zos/{chunk}" for chunk in refused]
    held_back = {key: bucket.files.pop(key) for key in keys}
    first = fetch_ocean("ssh", region, 2020, tmp_path / "ocean")
    assert first["unavailable"].item() == f"{unavailable} to 2020-12"
    bucket.files |= held_back
    assert fetch_ocean("ssh", region, 2020, tmp_path / "ocean")["fetched"].item() == len(refused)
    assert means(tmp_path / "ocean", MONTHS, [cell], variable="ssh") == approx([0.1, 0.2, 0.3])
