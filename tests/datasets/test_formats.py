"""Binary formats, written here by the libraries that users write them with."""

import pickle
import struct
import tracemalloc
import zipfile
import zlib

import h5py
import netCDF4
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal

from tailkit import InputError, load
from tailkit.datasets import Source, readers

MATRIX = np.random.default_rng(1).normal(size=(6, 64))
DAYS = pd.date_range("2024-01-01", periods=320)


@pytest.fixture(autouse=True)
def no_trials(monkeypatch):
    """Each would start an interpreter. test_source.py tests them."""
    monkeypatch.setattr(readers.trial, "require_survivable", lambda path: None)


def save(kind, folder, series):
    path = folder / f"data.{kind}"
    match kind:
        case "npy":
            np.save(path, series)
        case "npz":
            np.savez_compressed(path, level=series, rate=2.0)
        case "mat":
            scipy.io.savemat(path, {"gauge": {"level": series, "site": "bridge"}}, do_compression=True)
        case "h5":
            with h5py.File(path, "w") as file:
                file.create_dataset("gauge/level", data=series, compression="gzip")
        case "nc" | "cdf":
            with netCDF4.Dataset(path, "w", format="NETCDF4" if kind == "nc" else "NETCDF3_CLASSIC") as file:
                file.createDimension("time", len(series))
                file.createVariable("level", "f8", "time")[:] = series
        case "parquet":
            pd.DataFrame({"level": series, "site": "bridge"}, DAYS).to_parquet(path)
        case "xlsx":
            pd.DataFrame({"level": series}, DAYS).to_excel(path)
    return path


KINDS = ["npy", "npz", "mat", "h5", "nc", "cdf", "parquet", "xlsx"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_series_comes_back(kind, walk, tmp_path):
    path = save(kind, tmp_path, walk)
    (choice,) = readers.preview(Source(str(path))).signals
    for column in (None, choice):
        assert_array_equal(load(path, column, window=32).values.ravel(), walk)
    with pytest.raises(InputError, match=f"--column: '{choice}'"):
        load(path, "depth")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("share", [0.01, 0.5, 0.97])
def test_a_truncated_file_is_refused(kind, share, walk, tmp_path):
    path = save(kind, tmp_path, walk)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=r"truncated|damaged"):
        load(path)


def test_a_matrix_is_records_by_samples(tmp_path):
    np.save(path := tmp_path / "m.npy", MATRIX.astype(">f4"))
    assert_array_equal(load(path).values, MATRIX.astype(np.float32))
    assert_array_equal(load(path, orientation="columns").values, MATRIX.astype(np.float32).T)
    assert_array_equal(load(path, window=30).values, MATRIX[:, :60].reshape(12, 30).astype(np.float32))
    assert len(load(path, count=2)) == 2


def test_channels_are_kept_or_picked():
    values = np.random.default_rng(0).normal(size=(5, 40, 3))
    assert_array_equal(load(values).values, values)
    assert_array_equal(load(values, component=2).values, values[:, :, 1])
    assert_array_equal(load(values, window=20, stride=10).values[1], values[0, 10:30])
    with pytest.raises(InputError, match="only 3 components"):
        load(values, component=4)


def test_data_in_memory(walk):
    for data in (walk, list(walk), walk[:, None], pd.Series(walk, DAYS)[::-1], pd.DataFrame({"x": walk})):
        assert_array_equal(load(data, window=32).values.ravel(), walk)
    assert_array_equal(load(pd.DataFrame(MATRIX)).values, MATRIX)
    assert len(load(np.ma.masked_array(walk, np.arange(320) == 5), window=32)) == 9
    records = load(mine := walk.copy(), window=32)
    mine[0] = 0
    assert records.values[0, 0] == walk[0]


@pytest.mark.parametrize(
    "data",
    [
        None,
        3.0,
        [],
        [[1, 2], [3]],
        ["a", "b"],
        np.ones((2, 3, 4, 5)),
        pd.DataFrame(),
        pd.Series([], dtype=float),
    ],
)
def test_unusable_data_in_memory(data):
    with pytest.raises(InputError):
        load(data)


def test_a_workbook_with_a_cover_and_two_sheets(walk, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Contents": ["Prices"], "Series": [2]}).to_excel(book, sheet_name="Cover", index=False)
        for name, sign in (("North", 1), ("South", -1)):
            table = pd.DataFrame({"Date": DAYS, "Price": sign * walk})
            table.to_excel(book, sheet_name=name, index=False, startrow=3, startcol=1)
    with pytest.raises(InputError, match="'North / Price', 'South / Price'"):
        load(path)
    for column in ("South", "south/price", "South / Price"):
        assert_array_equal(load(path, column, window=32).values.ravel(), -walk)


def test_parquet_flags_are_reported(walk, tmp_path):
    flags = np.where(np.arange(320) < 7, "missing", "approved")
    pd.DataFrame({"q": walk, "q_qualifiers": flags}).to_parquet(path := tmp_path / "q.parquet")
    assert "flags 7 values" in " ".join(load(path).notes)


@pytest.mark.parametrize("name", ["packed.nc", "packed.h5"])
def test_fill_values_scale_and_time_gaps(name, walk, tmp_path):
    with netCDF4.Dataset(path := tmp_path / name, "w") as file:
        file.createDimension("time", 320), file.createDimension("depth", 2)
        time = file.createVariable("time", "f8", "time")
        time.units, time[:] = "minutes since 2024-01-01", 10 * (np.arange(320) + (np.arange(320) >= 100))
        level = file.createVariable("level", "i2", ("time", "depth"), fill_value=-32000)
        level.scale_factor, level.add_offset, level.units = 0.01, 1000.0, "hPa"
        level[:] = np.ma.masked_array(np.c_[walk, walk], np.arange(640) == 0)
    records = load(path, window=100)
    assert (records.unit, records.spacing, records.spacing_unit) == ("hPa", 10, "min")
    assert_allclose(records.values, walk[:300].reshape(3, 100)[[1, 2, 0, 1, 2]])


@pytest.mark.parametrize(
    ("unit", "spacing"),
    [
        ("months", (2, "months")),
        ("years", (2, "years")),
        ("ms", (0.002, "s")),
        ("milliseconds", (0.002, "s")),
        ("Minutes", (2, "min")),
        ("hrs", (2, "h")),
        ("days", (2, "days")),
    ],
)
def test_the_unit_of_a_time_axis(unit, spacing, walk, tmp_path):
    with netCDF4.Dataset(path := save("nc", tmp_path, walk), "a") as file:
        time = file.createVariable("time", "f8", "time")
        time.units, time[:] = f"{unit} since 1950-01-01", 2 * np.arange(320)
    records = load(path)
    assert (records.spacing, records.spacing_unit) == spacing


def test_matlab_73_struct(tmp_path):
    with h5py.File(path := tmp_path / "mooring.mat", "w", userblock_size=512) as file:
        current = np.rec.fromarrays([MATRIX, -MATRIX], names="real,imag")
        stored = {"t": MATRIX, "cv": current, "num": 730_000 + np.arange(64)[None] / 12}
        for name, values in stored.items():
            file.create_dataset(f"m/{name}", data=values).attrs["MATLAB_class"] = np.bytes_("double")
        file.create_dataset("m/title", data=np.arange(65, 105, dtype="u2")).attrs["MATLAB_class"] = np.bytes_(
            "char"
        )
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert list(readers.preview(Source(str(path))).signals) == ["m/cv/real", "m/cv/imag", "m/t"]
    temperature = load(path, "t")
    assert_array_equal(temperature.values, MATRIX)
    assert (temperature.spacing, temperature.spacing_unit) == (2, "h")
    assert_array_equal(load(path, "m/cv/imag").values, -MATRIX)


def test_matlab_matrices_keep_their_rows_in_both_versions(tmp_path):
    scipy.io.savemat(old := tmp_path / "old.mat", {"x": MATRIX})
    with h5py.File(new := tmp_path / "new.mat", "w", userblock_size=512) as file:
        file.create_dataset("x", data=MATRIX.T).attrs["MATLAB_class"] = np.bytes_("double")
    assert_array_equal(load(old).values, MATRIX)
    assert_array_equal(load(new).values, MATRIX)


@pytest.mark.parametrize("per_component", [False, True])
def test_turb_lagr_reads_only_what_is_asked_for(per_component, tmp_path):
    velocity = np.random.default_rng(0).normal(size=(8, 2000, 3))
    low, high = (pick(velocity, axis=(0, 1) if per_component else None) for pick in (np.min, np.max))
    with h5py.File(path := tmp_path / "lagr.h5", "w") as file:
        train = file.create_dataset("train", (327_680, 2000, 3), "f4", chunks=(8, 2000, 3))
        train[:8], file["min"], file["max"] = 2 * (velocity - low) / (high - low) - 1, low, high
    assert_allclose(load(path, count=8).values, velocity, atol=2e-6)
    assert_allclose(load(path, count=5, component=3).values, velocity[:5, :, 2], atol=2e-6)
    with pytest.raises(InputError, match=r"1,966,080,000 values.*--count"):
        load(path)


@pytest.mark.parametrize("suffix", ["h5", "nc", "mat"])
@pytest.mark.parametrize("way", ["link", "virtual", "external"])
def test_a_file_cannot_pull_in_another(way, suffix, walk, tmp_path):
    other = save("h5", tmp_path, walk)
    with h5py.File(path := tmp_path / f"outer.{suffix}", "w") as file:
        if way == "link":
            file["deep/x"] = h5py.ExternalLink(str(other), "gauge/level")
            file["x"] = h5py.SoftLink("/deep/x")
        elif way == "virtual":
            layout = h5py.VirtualLayout((320,), "f8")
            layout[:] = h5py.VirtualSource(str(other), "gauge/level", (320,))
            file.create_virtual_dataset("x", layout)
        else:
            file.create_dataset("x", (320,), "u1", external=[(str(other), 0, 320)])
    with pytest.raises(InputError, match="opens no file but the one given"):
        load(path, "x")


def test_no_pickle_is_loaded(tmp_path, write):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    np.save(tmp_path / "a.npy", np.array([Trap()]))
    np.savez(tmp_path / "a.npz", x=np.array([Trap()]))
    for path in (tmp_path / "a.npy", tmp_path / "a.npz", write(pickle.dumps(Trap()), "b.npy")):
        with pytest.raises(InputError, match="pickle"):
            load(path)
    assert not (tmp_path / "sprung").exists()


def oversized(kind, folder):
    """A small file that declares a huge array."""
    path = folder / f"huge.{kind}"
    match kind:
        case "npz":
            with zipfile.ZipFile(path, "w") as archive, archive.open("x.npy", "w") as member:
                np.lib.format.write_array_header_1_0(
                    member, {"descr": "<f8", "fortran_order": False, "shape": (10**10,)}
                )
        case "h5":
            with h5py.File(path, "w") as file:
                file.create_dataset("x", (10**10,), "f8", chunks=(1000,))
        case "nc":
            with netCDF4.Dataset(path, "w") as file:
                file.createDimension("n", 10**10)
                file.createVariable("x", "f8", "n", chunksizes=(1000,))
        case "mat":
            scipy.io.savemat(path, {})
            packed = zlib.compress(struct.pack("<II", 14, 4_000_000_000))
            path.write_bytes(path.read_bytes() + struct.pack("<II", 15, len(packed)) + packed)
        case "xlsx":
            book = openpyxl.Workbook()
            book.active["A1"] = book.active["XFD1048576"] = 1
            book.save(path)
    return path


@pytest.mark.parametrize("kind", ["npz", "h5", "nc", "mat", "xlsx"])
def test_the_size_limit_holds_before_memory_is_spent(kind, tmp_path):
    path = oversized(kind, tmp_path)
    tracemalloc.start()
    with pytest.raises(InputError, match="the limit"):
        load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**25


def test_limits_of_tables_and_windows(walk, tmp_path, write, monkeypatch):
    monkeypatch.setattr("tailkit.datasets.readers.delimited.MAX_BYTES", 10)
    with pytest.raises(InputError, match="the limit"):
        load(write(list(map(str, walk))))
    with pytest.raises(InputError, match=r"The windows would hold.*longer stride"):
        load(np.random.default_rng(0).normal(size=40_000), window=20_000, stride=1)
    monkeypatch.setattr("tailkit.datasets.signal.MAX_VALUES", 100)
    pyarrow.parquet.write_table(pa.table({"x": walk}), path := tmp_path / "x.parquet")
    with pytest.raises(InputError, match="the limit"):
        load(path)


def test_what_is_not_a_file(tmp_path):
    with pytest.raises(InputError, match="Name a file"):
        load(tmp_path)
    with pytest.raises(InputError, match=r"no file .* hyperball"):
        load(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="reads no URL"):
        Source("https://example.invalid/data.nc")
