"""Recognising variables, and their units, depths and derivations."""

import zipfile

import numpy as np
import pytest
from ocean.grids import by_step, grid, means, rows, save
from pytest import approx

from fishgrounds.errors import InputError
from fishgrounds.ocean import read_ocean

ONI = " SEAS  YR   TOTAL   ANOM\n  NDJ 2019  27.1  0.55\n  DJF 2020  27.0  0.50\n"
CPC = (
    "YR MON NINO1+2 ANOM NINO3 ANOM NINO4 ANOM NINO3.4 ANOM\n"
    "2020 1 24.5 -0.1 25.8 0.2 29.2 0.9 27.1 0.53\n"
)
PSL = " 2020 2020\n 2020 0.60" + " -99.99" * 11 + "\n -99.99\n Nino Anom 3.4 Index\n"


def profile(values, depths, name="thetao", **attributes):
    dataset = grid(np.reshape(values, (1, -1, 1, 1)), name=name, depth=depths)
    dataset.depth.attrs = attributes
    return dataset


@pytest.mark.parametrize(
    "dataset",
    [
        profile([25, 20, 18], [0.494, 92.326, 109.729], units="m"),
        profile([18, 20], [-109.729, -92.326], units="m", positive="up").rename(depth="elevation"),
        profile([20, 18], [9232.6, 10972.9], units="centimeters"),
        profile([20, 18], [92.326, 109.729], name="temp", units="dbar").rename(depth="pres"),
    ],
)
def test_depths_are_interpolated(tmp_path, dataset):
    assert means(save(dataset, tmp_path / "t.nc"), variable="temp_100") == approx(
        [19.12], abs=0.005
    )


def test_the_surface_does_not_stand_for_100_m(tmp_path):
    path = save(profile([25], [0.494]), tmp_path / "t.nc")
    with pytest.raises(InputError, match=r"thetao only at 0\.494 m, so it cannot give temp_100"):
        read_ocean(path, ["temp_100"])
    ocean = read_ocean(path)
    assert list(ocean.variables) == ["sst"]
    assert "cannot give temp_100" in str(ocean.notes[0])


def test_a_level_at_depth_does_not_stand_for_the_surface(tmp_path):
    path = save(profile([25, 18], [0, 100]).sel(depth=100), tmp_path / "t.nc")
    assert list(read_ocean(path).variables) == ["temp_100"]


def test_a_surface_product_beats_the_top_of_a_profile(tmp_path):
    save(profile([25, 18], [0, 100]), tmp_path / "argo.nc")
    save(grid(26), tmp_path / "satellite.nc")
    assert read_ocean(tmp_path).cell_means(rows(), 5).row(0)[3:] == approx((26, 18))


def test_packed_kelvin_with_an_altitude_axis_and_land(tmp_path):
    field = grid(
        lambda lon, lat: np.where(lon < 178, 300.15, np.nan),
        name="analysed_sst",
        depth=[0],
        units="kelvin",
    )
    packing = {"dtype": "int16", "scale_factor": 0.01, "add_offset": 298.15, "_FillValue": -32768}
    path = save(
        field.rename(depth="altitude"), tmp_path / "t.nc", encoding={"analysed_sst": packing}
    )
    assert means(path, cells=[(177.5, 2.5), (-177.5, 2.5)]) == approx([27, None])


@pytest.mark.parametrize(
    ("dataset", "variable", "value"),
    [
        (grid(50, name="zos", units="cm"), "ssh", 0.5),
        (grid(0.035, name="salt", units="kg/kg"), "sss", 35),
        (grid(2e-7, name="chl", units="kg m-3"), "chl", 0.2),
        (grid(68, units="degF"), "sst", 20),
        (grid(20, units="℃"), "sst", 20),
        (grid(0.2, name="chl", units="mg m⁻³"), "chl", 0.2),
        (grid(7, name="v1", standard_name="sea_surface_temperature"), "sst", 7),
        (
            grid(
                0.1,
                name="ssh",
                standard_name="sea_surface_height_above_sea_level",
                long_name="anomaly",
            ),
            "ssha",
            0.1,
        ),
        (grid(lambda lon, lat: np.where(lat > 2, -999, 20), valid_min=-3.0), "sst", 20),
    ],
)
def test_names_and_units(tmp_path, dataset, variable, value):
    assert means(save(dataset, tmp_path / "x.nc"), variable=variable) == approx([value])


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        (grid(lambda lon, lat: np.where(lat > 2, -999, 20)), "from -999 to 20.*_FillValue"),
        (grid(293), "from 293 to 293.*units"),
        (grid(1, units="log10(degC)"), "not understood"),
        (grid(name="temp", standard_name="air_temperature"), r"\(temp\) is a known one"),
        (grid(long_name="SST anomaly"), r"\(sst\) is a known one"),
        (grid().expand_dims(member=3), "3 entries along member"),
        (
            grid(name="a", standard_name="sea_surface_temperature").assign(b=lambda d: d.a),
            "names={'sst': 'a'}",
        ),
    ],
)
def test_doubtful_values_are_refused(tmp_path, dataset, message):
    with pytest.raises(InputError, match=message):
        means(save(dataset, tmp_path / "x.nc"))


def test_other_variables_can_be_named(tmp_path):
    path = save(
        grid(293.15, name="WTMP", units="K").merge(grid(0.3, name="uo", units="m s-1")),
        tmp_path / "x.nc",
    )
    matched = read_ocean(path, names={"sst": "WTMP", "current": "uo"}).cell_means(rows(), 5)
    assert matched.select("sst", "current").row(0) == approx((20, 0.3))


def test_density_is_derived(tmp_path):
    path = save(grid(25).merge(grid(35, name="sss")), tmp_path / "x.nc")
    assert means(path, variable="density") == approx(
        [1023.343], abs=0.01
    )  # UNESCO's check value for 25 C and 35


def test_height_anomaly_rests_on_no_later_month(tmp_path):
    months = np.arange("2019-01", "2020-03", dtype="datetime64[M]")
    for last in (0, 5):
        path = save(
            grid(by_step(*[0.1] * 12, 1.4, last), name="zos", time=months), tmp_path / f"{last}.nc"
        )
        assert means(path, ["2019-11", "2020-01", "2020-02"], variable="ssha")[:2] == approx(
            [None, 1.4 - 2.6 / 13]
        )


@pytest.mark.parametrize(
    ("text", "name", "value", "delay"),
    [
        (CPC, "nino34", 0.53, 0),
        (PSL, "nino34", 0.6, 0),
        (ONI, "oni", 0.5, 1),
        (PSL.replace("Nino Anom 3.4", "ONI"), "oni", 0.6, 1),
    ],
)
def test_indices(tmp_path, text, name, value, delay):
    (tmp_path / "index.txt").write_text(text)
    assert means(tmp_path, ["2020-01", "2020-02"], variable=name) == [value, None]
    assert read_ocean(tmp_path).variables[name].delay == delay


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PSL.replace("Nino Anom 3.4", "PDO"), "neither its notes"),
        (PSL.replace("0.60", "27.1"), "no temperature anomalies"),
        (CPC[:-8], "line 2"),
    ],
)
def test_other_indices_are_not_taken_for_nino(tmp_path, text, message):
    (tmp_path / "index.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_ocean(tmp_path)


@pytest.mark.parametrize(
    "header",
    [
        "time,latitude,longitude,sst\nUTC,degrees_north,degrees_east,K",
        "time (UTC),latitude,longitude,sst (K)",
    ],
)
def test_erddap_csv(tmp_path, header):
    values = {(1, 176): 283.15, (1, 177): "NaN", (-1, 176): 293.15, (-1, 177): 303.15}
    lines = [f"2020-01-16T12:00:00Z,{lat},{lon},{value}" for (lat, lon), value in values.items()]
    (tmp_path / "sst.csv").write_text("\n".join([header, *lines]))
    assert means(tmp_path, cells=[(177.5, 2.5), (177.5, -2.5)]) == approx([10, 25])


def test_stations_are_not_taken_for_a_grid(tmp_path):
    (tmp_path / "sst.csv").write_text(
        "time,lat,lon,sst\n2020-01-16,1,170,20\n2020-01-16,30,150,10\n"
    )
    with pytest.raises(InputError, match="point of a grid"):
        read_ocean(tmp_path)


@pytest.mark.parametrize("format", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_a_cut_file_is_refused(tmp_path, format):
    path = save(
        grid().pipe(lambda d: d.coords.to_dataset().merge(d)), tmp_path / "sst.nc", format=format
    )
    path.write_bytes(path.read_bytes()[:-16])
    with pytest.raises(InputError, match="cut short"):
        means(tmp_path)


def test_other_files_in_a_folder_are_passed_over_with_a_note(tmp_path):
    save(grid(), tmp_path / "sst.nc")
    (tmp_path / "README.txt").write_text("From NOAA")
    assert "README.txt" in str(read_ocean(tmp_path).notes[0])


@pytest.mark.parametrize(
    "dataset",
    [
        profile([25, 20, 18], [1, 2, 3]),
        profile([25, 20, 18], [0, 1, 2], axis="Z").rename(depth="k"),
        profile([25, 20, 18], [1, 2, 3], units="m", long_name="layer number"),
        profile([25, 20, 18], [0.1, 0.5, 0.9], positive="down").rename(depth="s"),
        profile([18], [5], units="level"),
    ],
)
def test_layer_numbers_are_not_depths(tmp_path, dataset):
    with pytest.raises(InputError, match="may be layer numbers"):
        read_ocean(save(dataset, tmp_path / "t.nc"))


def test_depths_beside_layer_numbers_are_used(tmp_path):
    dataset = profile([25, 20, 18], [1, 2, 3]).rename(depth="lev")
    dataset["depth"] = "lev", [0, 50, 150], {"units": "m"}
    assert means(save(dataset, tmp_path / "t.nc"), variable="temp_100") == approx([19])


@pytest.mark.parametrize(
    ("stored", "attributes"),
    [
        (np.log10, {"units": "log10(mg m-3)"}),
        (np.log10, {"units": "lg(re 1 mg m-3)"}),
        (np.log10, {"units": "mg m-3", "long_name": "Log10 of chlorophyll"}),
        (np.log, {"units": "ln(mg/m^3)"}),
        (np.log, {"long_name": "natural logarithm of chlorophyll"}),
        (np.array, {"long_name": "Chlorophyll-a (not log-transformed)"}),
        (np.array, {"long_name": "Chlorophyll climatology"}),
    ],
)
def test_logarithms_are_undone_before_the_mean(tmp_path, stored, attributes):
    dataset = grid(lambda lon, lat: stored(np.where(lon < 177, 0.1, 2)), name="chl", **attributes)
    assert means(save(dataset, tmp_path / "chl.nc"), variable="chl") == approx([1.24])


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        (grid(0.3, name="chl", long_name="log chlorophyll"), "not to which base"),
        (grid(-0.7, name="chl", units="mg m-3"), "looks like a logarithm"),
    ],
)
def test_unexplained_logarithms_are_refused(tmp_path, dataset, message):
    with pytest.raises(InputError, match=message):
        means(save(dataset, tmp_path / "chl.nc"), variable="chl")


PSL_CSV = "Date, {} missing value -99.99 https://psl.noaa.gov/data/timeseries/month/\n"
PSL_ROWS = "1870-01-01, -1.000\n2020-01-01,  0.250\n2020-02-01,-9999.000\n"


@pytest.mark.parametrize(
    ("file", "text", "name", "delay"),
    [
        ("RONI.ascii.txt", "SEAS   YR  ANOM\nDJF  2020  0.25\n", "roni", 1),
        ("oni.csv", "SEAS;YR;ANOM\nDJF;2020;0,25\n", "oni", 1),
        ("Rnino34.ascii.txt", "YR   MTH   ANOM\n2020   1   0.25\n", "rnino34", 0),
        ("a.txt", "YEAR MON rNINO1+2 rNINO3 rNINO4 rNINO3.4\n2020 1 1 1 1 0.25\n", "rnino34", 0),
        ("a.txt", " YR   MON  TOTAL ClimAdjust ANOM \n2020 1 26.7 26.45 0.25\n", "nino34", 0),
        ("a.data", PSL.replace("Nino Anom 3.4", "Relative ONI").replace(".60", ".25"), "roni", 1),
        ("a.csv", PSL_CSV.format("Nino Anom 3.4 Index") + PSL_ROWS, "nino34", 0),
        ("a.csv", PSL_CSV.format("ONI from CPC") + PSL_ROWS, "oni", 1),
        ("a.csv", "year,month,nino34,nino34_anom\n2020,1,26.7,0.25\n", "nino34", 0),
        ("a.csv", "date,RONI\n01/01/2020,0.25\n01/03/2020,1\n", "roni", 1),
        ("nino34.csv", "month,value\n2020-01,0.25\n2020-02,\n", "nino34", 0),
    ],
)
def test_more_layouts_of_indices(tmp_path, file, text, name, delay):
    (tmp_path / file).write_text(text)
    assert {key: one.delay for key, one in read_ocean(tmp_path).variables.items()} == {name: delay}
    assert means(tmp_path, ["2020-01", "2020-02"], variable=name) == [0.25, None]


def test_a_weekly_index_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("date,nino34\n2020-01-01,0.5\n2020-01-08,0.7\n")
    with pytest.raises(InputError, match="several values of nino34 for 2020-01"):
        read_ocean(tmp_path)


def test_every_file_is_used_or_named(tmp_path):
    (folder := tmp_path / "海洋").mkdir()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    save(grid(), tmp_path / "sst.nc").rename(folder / "sst.nc")
    save(grid(time=None), tmp_path / "usual.nc").rename(folder / "usual.nc")
    save(grid(name="chl"), elsewhere / "chl.nc")
    (folder / "link").symlink_to(elsewhere)
    (folder / "lost.nc").symlink_to(tmp_path / "gone.nc")
    (folder / "pdo.data").write_text(PSL.replace("Nino Anom 3.4", "PDO"))
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.write(elsewhere / "chl.nc", "chl.nc")
    with zipfile.ZipFile(folder / "sss.csv.zip", "w") as archive:
        archive.writestr("sss.csv", "time,lat,lon,sss\n2020-01-16,1,176,35\n")
        archive.writestr("stations.csv", "name,owner\na,b\n")
    ocean = read_ocean(folder)
    assert list(ocean.variables) == ["sst", "chl", "sss", "density"]
    unused = ["lost.nc", "pdo.data", "stations.csv", "usual.nc"]
    assert all(name in str(note) for name, note in zip(unused, ocean.notes, strict=True))
