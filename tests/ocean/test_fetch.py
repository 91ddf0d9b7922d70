"""`fishgrounds ocean fetch`, against a loopback server."""

import shutil
import traceback
from pathlib import Path

import netCDF4
import numpy as np
import pytest
import xarray as xr
from ocean.grids import by_step, grid, means, rows, save
from pytest import approx

from fishgrounds import web
from fishgrounds.api.ocean import fetch_ocean
from fishgrounds.cli.app import run
from fishgrounds.errors import InputError
from fishgrounds.ocean import read_ocean, tiles
from fishgrounds.ocean.fetch.products import OCEANWATCH, Product
from fishgrounds.web import DownloadError

SST = "CRW_sst_v3_1_monthly"
REGION = "175,-175,-5,5"
CELLS = [(177.5, 2.5), (-177.5, -2.5), (-177.5, 2.5)]
MONTHS = ["2020-01", "2020-02", "2020-03"]
LAST_DAYS = ["2019-12-31T12", "2020-01-31T12", "2020-02-29T12", "2020-03-31T12"]
INDEX = b" 2020 2020\n 2020 0.60" + b" -99.99" * 11 + b"\n -99.99\n Nino Anom 3.4 Index\n"


def satellite(time=LAST_DAYS, west=-180):
    """Latitude descending, an altitude axis, single-precision axes, and scattered land."""
    lon, lat = (
        np.arange(west + 0.2, west + 360, 0.4).astype("f4"),
        np.arange(6.15, -6, -0.3).astype("f4"),
    )
    values = np.random.default_rng(0).uniform(5, 30, (len(time), 1, len(lat), len(lon)))
    values[..., values[0, 0] < 12] = np.nan
    dataset = grid(
        values,
        name="sea_surface_temperature",
        lon=lon,
        lat=lat,
        time=time,
        depth=[0.0],
        units="degree_C",
    )
    return dataset.rename(depth="altitude", lat="latitude", lon="longitude")


@pytest.fixture
def fetch(server, tmp_path):
    server.datasets[SST] = satellite()

    def fetch(variables="sst", region=REGION, years="2020-2020", **options):
        return fetch_ocean(
            variables, region, years, tmp_path / "ocean", server=f"{server.url}/erddap", **options
        )

    return fetch


@pytest.fixture
def assert_same_means(server, tmp_path):
    def assert_same_means(months=MONTHS):
        source = save(server.datasets[SST], tmp_path / "source.nc")
        assert means(tmp_path / "ocean", months, CELLS) == approx(means(source, months, CELLS))

    return assert_same_means


@pytest.mark.parametrize("west", [-180, 0])
def test_a_region_across_180_gives_the_sources_own_means(
    server, fetch, assert_same_means, tmp_path, west
):
    server.datasets[SST] = satellite(west=west)
    done = fetch()
    assert_same_means()
    assert len(server.value_requests) == (2 if west else 1)
    assert done.select("fetched", "unavailable").row(0) == (3, "2020-04 to 2020-12")
    with xr.open_dataset(tmp_path / "ocean/sst_2020.nc") as saved:
        assert saved.sizes["time"] == 3  # and not December, whose stamp is nearest to 1 January
        assert f"{SST} at {server.url}" in saved.source
        assert saved.date_retrieved == str(np.datetime64("now", "D"))


def test_a_reply_for_another_time_is_not_saved(server, fetch, tmp_path):
    server.lag = -1
    with pytest.raises(DownloadError, match="other values of time"):
        fetch()
    assert not (tmp_path / "ocean").exists()


def test_413_splits_the_request(server, fetch, assert_same_means):
    server.most_values = 300
    fetch()
    assert_same_means()
    assert 12 <= len(server.value_requests) <= 20


@pytest.mark.parametrize("faults", [[503], [502, 503, 503, 503, 503], ["cut"], ["cut quietly"]])
def test_passing_faults_are_waited_out(server, fetch, assert_same_means, faults):
    server.faults = list(faults)
    fetch()
    assert_same_means()
    assert len(server.value_requests) >= 2 + len(faults)


def test_each_pause_is_longer(server, fetch, monkeypatch):
    monkeypatch.setattr(web, "PAUSES_S", (1, 5, 20))
    monkeypatch.setattr(web.time, "sleep", (pauses := []).append)
    server.faults = [503, 503]
    fetch()
    assert pauses == [1, 5]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (403, "403.*blocked"),
        (400, r"400 \(No\)"),
        (
            (200, b"<html><style>p {}</style><h1>Sign in to the proxy</h1></html>"),
            r"page .*\(Sign in to the proxy\)",
        ),
        ((407, b"<html><h1>Proxy says no</h1></html>"), r"407 \(Proxy says no\)"),
    ],
)
def test_a_refusal_stops_the_run_after_that_request(server, fetch, tmp_path, fault, message):
    server.faults = [fault]
    with pytest.raises(DownloadError, match=message):
        fetch()
    assert server.value_requests == server.log[-1:]
    assert not (tmp_path / "ocean").exists()


@pytest.mark.parametrize("fault", [503, 413, "cut quietly"])
def test_a_lasting_fault_ends_with_nothing_saved(server, fetch, tmp_path, fault):
    server.faults = [fault] * 100
    with pytest.raises(DownloadError):
        fetch()
    assert len(server.value_requests) <= 12
    assert not (tmp_path / "ocean").exists()


def test_a_stopped_run_resumes_and_a_finished_one_asks_for_nothing(
    server, fetch, assert_same_means, tmp_path, monkeypatch
):
    monkeypatch.setattr(tiles, "BLOCK_VALUES", 1000)  # a month at a time, in two requests
    server.faults = [None, None, None, 403]
    with pytest.raises(DownloadError):
        fetch()
    assert [value is None for value in means(tmp_path / "ocean", MONTHS)] == [False, True, True]
    assert fetch().select("kept", "fetched").row(0) == (1, 2)
    assert_same_means()
    server.log.clear()
    assert fetch().select("kept", "fetched", "bytes").row(0) == (3, 0, 0)
    assert not server.value_requests
    assert [path.name for path in (tmp_path / "ocean").iterdir()] == ["sst_2020.nc"]


def test_placeholders_and_new_months_are_fetched_later(server, fetch, assert_same_means):
    whole = server.datasets[SST]
    server.datasets[SST] = whole.isel(time=[0, 1, 2]).pipe(
        lambda early: early.where(early.time.dt.month != 2)
    )
    assert fetch()["unavailable"].item() == "2020-02 to 2020-12"
    server.datasets[SST] = whole
    server.log.clear()
    fetch()
    assert all(
        "[(2020-02-29T12:00:00Z):1:(2020-03-31T12:00:00Z)]" in path
        for path in server.value_requests
    )
    assert_same_means()


def test_a_month_of_daily_data_waits_for_its_last_day(server, fetch, assert_same_means):
    days = satellite(np.arange("2020-01-01", "2020-03-01", dtype="datetime64[D]"))
    server.datasets[SST] = days.isel(time=slice(-1))
    assert fetch()["fetched"].item() == 1
    server.datasets[SST] = days
    assert fetch()["fetched"].item() == 1
    assert_same_means(MONTHS[:2])


def test_another_data_set_and_the_index(server, fetch, tmp_path):
    server.datasets["mine"] = grid(0.3, name="u", lon=np.arange(170.5, 190), units="m s-1")
    server.files["/nina"] = INDEX
    fetch(["current", "nino34"], sources={"current": "mine:u", "nino34": f"{server.url}/nina"})
    ocean = read_ocean(tmp_path / "ocean")
    assert ocean.cell_means(rows(), 5).select("current", "nino34").row(0) == approx((0.3, 0.6))
    assert ocean.variables["current"].units == "m s-1"


def test_an_index_cut_within_a_number_is_asked_for_again(server, fetch, tmp_path):
    server.files["/nina34.anom.data"], server.faults = (
        INDEX,
        [(200, INDEX[: INDEX.index(b".99\n")])],
    )
    fetch("nino34", sources={"nino34": f"{server.url}/nina34.anom.data"})
    assert len(server.log) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variables": "wind"}, "no source for 'wind'"),
        ({"years": "1950-1951"}, "no month of 1950-01 to 1951-12"),
        ({"years": "2021-2020"}, "years="),
        ({"region": "0,10,40,50"}, "does not reach"),
        ({"sources": {"sst": f"{SST}:sst"}}, "has: sea_surface_temperature"),
        ({"sources": {"sst": "a/b?c:d"}}, "NAME=DATASET:VARIABLE"),
        (
            {"variables": "temp", "sources": {"temp": f"{SST}:sea_surface_temperature"}},
            "cannot give temp_100",
        ),
    ],
)
def test_impossible_requests_are_refused_before_any_download(server, fetch, options, message):
    with pytest.raises(InputError, match=message):
        fetch(**options)
    assert not server.value_requests


def test_size_limits(server, fetch, monkeypatch):
    monkeypatch.setattr("fishgrounds.ocean.fetch.run.LARGEST_FETCH_BYTES", 1000)
    with pytest.raises(InputError, match="past the limit"):
        fetch()
    monkeypatch.setattr("fishgrounds.ocean.fetch.erddap.LARGEST_REPLY_BYTES", 100)
    with pytest.raises(DownloadError, match="larger than the limit"):
        fetch()


def test_a_folder_holds_one_region_and_users_files_are_safe(fetch, tmp_path):
    fetch()
    with pytest.raises(InputError, match="Choose another `out`"):
        fetch(region="170,-175,-5,5")
    save(grid(), tmp_path / "ocean/sst_2019.nc")
    with pytest.raises(InputError, match="was not written by"):
        fetch(years="2019-2020")


def test_the_command_shows_the_size_first(server, tmp_path, capsys):
    server.datasets[SST] = grid(name="sea_surface_temperature", time=MONTHS)
    command = (
        f"ocean fetch sst --region {REGION} --years 2020-2020 --server {server.url}/erddap".split()
    )
    assert run([*command, "--out", str(tmp_path), "--dry-run"]) == 0
    assert (
        "sst: 3 months, 1.2 kB" in capsys.readouterr().out
    )  # 3 months of 10 by 10 values of 4 bytes
    assert not server.value_requests
    assert run([*command, "--out", str(tmp_path)]) == 0
    assert "3 months fetched" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "theirs", "ours", "region", "years", "size"),
    [
        ("south_pacific/ersstv5_sst.nc", "sst", "sst", (110, 225, -40, -5), 2010, 5),
        ("south_pacific/godas_sshg.nc", "sshg", "ssh", (110, 225, -40, -5), 2010, 5),
        ("layouts/erddap_oceanwatch_occci_chl.nc", "chlor_a", "chl", (200, 205, 20, 25), 2004, 5),
        (
            "layouts/erddap_modis_chl_altitude_pm180.nc",
            "chlorophyll",
            "chl",
            (-122, -116, 31, 36),
            2021,
            1,
        ),
    ],
)
def test_real_grids_give_the_same_means(
    real_data, server, fetch, tmp_path, file, theirs, ours, region, years, size
):
    with xr.open_dataset(source := real_data / "ocean" / file) as dataset:
        server.datasets["real"] = dataset.sel(time=slice(str(years - 1), str(years + 1))).load()
    fetch(ours, region, years, sources={ours: f"real:{theirs}"})
    west, east, south, north = region
    cells = [
        (x + size / 2, y + size / 2)
        for x in range(west, east, size)
        for y in range(south, north, size)
    ]
    months = [f"{years}-{month:02}" for month in range(1, 13)]
    expected = means(source, months, cells, size, ours)
    assert means(tmp_path / "ocean", months, cells, size, ours) == approx(expected, abs=1e-5)
    assert sum(value is not None for value in expected) >= 12


DAYS = np.arange("2020-01-01", "2020-04-01", dtype="datetime64[D]")


def daily(days):
    values = by_step(*(10 + (days - DAYS[0]).astype(int) / 10))
    return grid(values, name="sea_surface_temperature", time=days)


@pytest.mark.parametrize("february", [[31, 32], [58, 59], [38, 52]])
def test_a_month_with_two_days_is_not_saved(server, fetch, assert_same_means, february):
    server.datasets[SST] = daily(DAYS[[*range(31), *february, *range(60, 91)]])
    first = fetch()
    assert first.summary[1].startswith("Warning: sst: not available")
    assert first["unavailable"].item() == "2020-02, 2020-04 to 2020-12"
    server.datasets[SST] = daily(DAYS)
    assert fetch().select("kept", "fetched").row(0) == (2, 1)
    assert_same_means()


def test_a_month_that_lacks_a_few_days_is_fetched_again_when_they_come(
    server, fetch, assert_same_means
):
    server.datasets[SST] = daily(np.delete(DAYS, [3, 4]))
    assert [fetch()["fetched"].item() for _ in range(2)] == [3, 0]
    server.datasets[SST] = daily(DAYS)
    assert fetch().select("kept", "fetched").row(0) == (2, 1)
    assert_same_means()


def test_saved_files_follow_cf(server, fetch, tmp_path):
    server.files["/nina"] = INDEX
    fetch(["sst", "nino34"], sources={"nino34": f"{server.url}/nina"})
    with netCDF4.Dataset(tmp_path / "ocean/sst_2020.nc") as saved:
        filled = {name for name, one in saved.variables.items() if "_FillValue" in one.ncattrs()}
        standard_names = [saved[name].standard_name for name in ("time", "lat", "lon", "sst")]
        assert saved["time_bounds"][0].tolist() == [18262, 18293]
    assert filled == {"sst", "sst_cover"}
    assert standard_names == ["time", "latitude", "longitude", "sea_surface_temperature"]


def test_a_download_of_the_first_release_opens_and_resumes(server, fetch, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "samples/format_1", tmp_path / "ocean")
    assert means(tmp_path / "ocean", MONTHS, CELLS[:1]) == approx([None, 22, None])
    assert means(tmp_path / "ocean", variable="nino34") == [0.6]

    monkeypatch.setattr(Product, "source", f"sea_surface_temperature of {SST} at {OCEANWATCH}")
    server.datasets[SST] = grid(by_step(21, 5, 23), name="sea_surface_temperature", time=MONTHS)
    assert fetch().select("kept", "fetched").row(0) == (1, 2)
    assert means(tmp_path / "ocean", MONTHS, CELLS[:1]) == approx([21, 22, 23])


def test_a_password_or_token_reaches_no_file(server, tmp_path):
    server.datasets[SST] = satellite()
    server.files["/nina?token=hunter2"] = INDEX
    url = server.url.replace("//", "//ann:hunter2@")
    sources = {"nino34": f"{url}/nina?token=hunter2"}
    done = fetch_ocean(
        ["sst", "nino34"], REGION, 2020, tmp_path, server=f"{url}/erddap", sources=sources
    )
    assert done["fetched"].to_list() == [3, 1]
    assert "hunter2" not in done.write_csv()
    assert [path for path in tmp_path.iterdir() if b"hunter2" in path.read_bytes()] == []


@pytest.mark.parametrize("fault", [(404, b"No /nina?token=hunter2"), 503, "cut", (200, b"1 2")])
def test_a_password_or_token_reaches_no_message(server, fetch, fault):
    server.files["/nina?token=hunter2"] = INDEX
    server.faults = [fault] * 4
    sources = {"nino34": server.url.replace("//", "//ann:hunter2@") + "/nina?token=hunter2"}
    with pytest.raises(DownloadError) as raised:
        fetch("nino34", sources=sources)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
