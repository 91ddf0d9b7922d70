"""Catch tables by URL."""

import io
import os
import re
import traceback
import zipfile

import pytest

from fishgrounds import forecast_cpue
from fishgrounds.catch import read_catch, read_catch_records
from fishgrounds.errors import FishgroundsError
from fishgrounds.web import DownloadError

TABLE = b"month,lon,lat,catch,effort\n" + b"2020-01,2.5,2.5,6,2\n" * 30


@pytest.fixture
def url(server, tmp_path, monkeypatch):
    monkeypatch.setenv("FISHGROUNDS_CACHE", str(tmp_path))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("catch.csv", TABLE)
    server.files["/file/download?token=secret"] = buffer.getvalue()
    return f"{server.url}/file/download?token=secret"


def test_a_zip_with_no_suffix_is_downloaded_once(server, url):
    first, second = read_catch(url, "ALB"), read_catch(url, "ALB")
    assert first.rows["effort"].item() == second.rows["effort"].item() == 60
    assert len(server.log) == 1
    assert first.source == f"{server.url}/.../download"


@pytest.mark.parametrize(
    "faults", [["cut"] * 4, ["cut quietly"] * 4, [(200, b"<html>Log in</html>")], [404]]
)
def test_a_failed_download_is_not_kept(server, url, faults):
    server.faults = list(faults)
    with pytest.raises(DownloadError):
        read_catch(url, "ALB")
    assert read_catch(url, "ALB").rows["effort"].item() == 60


def test_an_old_copy_is_renewed_if_the_server_answers(server, url, tmp_path):
    read_catch(url, "ALB")
    os.utime(next(tmp_path.rglob("*.zip")), (1e9, 1e9))
    server.faults = [503] * 4
    assert "cannot be reached" in str(read_catch(url, "ALB").notes[0])
    server.files["/file/download?token=secret"] = TABLE + b"2020-01,2.5,2.5,6,2\n"
    assert read_catch(url, "ALB").rows["effort"].item() == 62


def with_login(url):
    return url.replace("://", "://me:hunter2@")


def test_no_password_or_token_reaches_the_records_or_the_cache(server, url, tmp_path):
    server.files["/a.csv;session=secret"] = TABLE.replace(b"2020-01", b"2020-02")
    records = read_catch_records([with_login(url), f"{server.url}/a.csv;session=secret"])
    shown = [records.source, *records.summary, *records.rows["source"], *tmp_path.rglob("*")]
    assert records.rows["effort"].sum() == 120
    assert not re.search(r"\bsecret\b|hunter2", str(shown))


@pytest.mark.parametrize(
    "faults",
    [["cut"] * 4, [(403, b"me:hunter2 may not get /file/download?token=secret")], [(200, b"a,b")]],
)
def test_no_password_or_token_reaches_an_error(server, url, faults):
    server.faults = list(faults)
    address = with_login(url)
    with pytest.raises(FishgroundsError) as caught:
        read_catch(address, "ALB")
    assert not re.search(r"\bsecret\b|hunter2", "".join(traceback.format_exception(caught.value)))


def test_no_password_or_token_reaches_a_forecasts_files(server, url, tmp_path):
    months = [f"{year}-{month:02}" for year in range(2016, 2020) for month in range(1, 13)]
    lines = [f"{month},2.5,2.5,{number % 7 + 1},2" for number, month in enumerate(months)]
    table = "\n".join(["month,lon,lat,catch,effort", *lines])
    server.files["/file/download?token=secret"] = table.encode()
    forecast_cpue(with_login(url), "ALB", tmp_path / "out", model="climatology", end="2020-01")
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").iterdir())
    assert b"/.../download" in written
    assert not re.search(rb"=secret|hunter2", written)
