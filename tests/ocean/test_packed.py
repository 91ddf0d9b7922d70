"""NetCDF is read as data services pack it."""

import gzip
import zipfile

import pytest
from ocean.grids import grid, means, save
from pytest import approx

from fishgrounds.errors import InputError
from fishgrounds.ocean import read_ocean


@pytest.mark.parametrize("name", ["download.zip", "download.nc"])
def test_each_file_in_a_zip_is_used_or_named(tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(save(grid(21.0), tmp_path / "a.nc"), "data/a.nc")
        february = grid(22.0, time=["2020-02-01"])
        archive.write(save(february, tmp_path / "b.nc", format="NETCDF3_CLASSIC"), "data/b.nc")
        archive.writestr("notes.txt", "Thank you")
    assert means(tmp_path / name, ["2020-01", "2020-02"]) == approx([21, 22])
    [note] = read_ocean(tmp_path / name).notes
    assert "notes.txt is not used" in str(note)


def test_a_compressed_file_is_read_if_it_is_whole(tmp_path):
    packed = gzip.compress(save(grid(21.0), tmp_path / "a.nc").read_bytes())
    (tmp_path / "a.nc.gz").write_bytes(packed)
    assert means(tmp_path / "a.nc.gz") == approx([21])
    (tmp_path / "a.nc.gz").write_bytes(packed[:-9])
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_ocean(tmp_path / "a.nc.gz")
