"""Sources, uploads, and `tailkit data`."""

import io
import json
from dataclasses import fields, replace

import click
import numpy as np
import pytest
import scipy.io
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tailkit import InputError, load
from tailkit.cli import main
from tailkit.cli.data import data
from tailkit.cli.source_options import source_from, source_options
from tailkit.datasets import Source, open_dataset, readers, uploads
from tailkit.diffusion.settings import Settings
from tailkit.observables import Observable
from tailkit.runs.creation import create_training

SOURCES = [
    Source(
        "hyperball",
        count=7,
        seed=2,
        size="thesis",
        parameters=(("shape", 2.5), ("dimension", 3), ("radii", "gaussian")),
    ),
    Source("geomagnetic", window=64, fold=1, folds=3),
    Source("-a b.csv", "--x", missing=(-9999, "n.d."), real=(99,), time="none", dates="day-first", burst=0),
]


@pytest.mark.parametrize("source", SOURCES)
def test_a_source_survives_json_and_the_command_line(source):
    assert {Source.from_json(json.loads(json.dumps(source.to_json())))} == {source}

    @click.command()
    @click.argument("name")
    @source_options
    def parse(name, **options):
        return source_from(name, options)

    assert parse.main(source.arguments(), standalone_mode=False) == source


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


@pytest.mark.parametrize("field", [field.name for field in fields(Source)])
@given(value=JSON)
def test_any_link_gives_a_source_or_a_message(field, value):
    try:
        source = Source.from_json({"name": "disc" if field == "parameters" else "a.csv", field: value})
    except InputError:
        return
    assert Source.from_json(source.to_json()).to_json().keys() == source.to_json().keys()
    assert isinstance(hash(source), int) and not source.is_upload


def test_options_that_do_not_apply_are_refused():
    with pytest.raises(InputError, match="Hyperball takes no window"):
        load("hyperball", window=5)
    with pytest.raises(InputError, match="Unknown option 'widow'"):
        load("a.csv", widow=5)


@pytest.mark.parametrize("name", ["../../x.csv", "a\\b\0.csv", "..", "![x](y).csv", "é" * 300 + ".csv"])
def test_an_upload_stays_in_its_folder(name, empty_home):
    path = uploads.store(name, b"1\n2\n")
    assert (path.read_bytes(), path.parents[1]) == (b"1\n2\n", empty_home / "uploads")
    assert Source(str(path)).is_upload
    assert uploads.store(name, b"3\n") != path
    assert not Source(f"{path.parent}/../../runs/x").is_upload


def test_an_upload_that_crashes_its_reader_is_not_kept(empty_home, monkeypatch):
    scipy.io.savemat(sound := io.BytesIO(), {"x": np.arange(5.0)})
    assert uploads.store("a.mat", sound.getvalue()).exists()
    monkeypatch.setenv("PYTHONHASHSEED", "not a number")  # the trial's interpreter dies at once
    with pytest.raises(InputError, match="crashed or stalled"):
        uploads.store("b.mat", sound.getvalue())
    assert [path.name for path in empty_home.rglob("*.mat")] == ["a.mat"]


def test_a_damaged_matlab_file_cannot_crash_its_caller(walk, tmp_path, monkeypatch):
    scipy.io.savemat(path := tmp_path / "a.mat", {"x": walk})
    load(path)
    with monkeypatch.context() as patched:
        patched.setenv("PYTHONHASHSEED", "not a number")  # a second trial would fail
        assert np.array_equal(load(path, window=32).values.ravel(), walk)
    damaged = bytearray(path.read_bytes())
    damaged[176] = 0  # SciPy takes the values' type code as an index, unchecked
    path.write_bytes(damaged)
    with pytest.raises(InputError, match="damaged"):
        load(path)


def test_uploads_are_listed_and_deleted_only_when_asked(walk, empty_home):
    def tailkit(*words, answer=None):
        return CliRunner().invoke(main, ["uploads", *words], answer)

    content = "\n".join(map(str, walk)).encode()
    used, spare = uploads.store("used.csv", content), uploads.store("spare.csv", b"1\n2\n")
    run = create_training(open_dataset(Source(str(used))), Settings(), Observable(), name="first")
    listed = {row["id"]: (row["bytes"], row["runs"]) for row in json.loads(tailkit("--json").stdout)}
    assert listed == {used.parent.name: (len(content), ["first"]), spare.parent.name: (4, [])}

    assert "(runs: first)" in tailkit("--delete", answer="n").stdout
    assert tailkit("..", "--delete", "--yes").exit_code == 2
    assert used.exists() and spare.exists()
    tailkit("--unused", "--delete", answer="y")
    assert used.exists() and not spare.exists()
    tailkit(used.parent.name, "--delete", "--yes")
    with pytest.raises(InputError, match=r"used\.csv has been deleted"):
        load(used)
    assert len(run.training()) + len(run.reference()) == 10
    assert uploads.store("used.csv", content) == used


def test_a_kept_table_gives_the_same_records_until_it_changes(walk, write, empty_home, monkeypatch):
    def table(levels):
        rows = (f"{n % 160 / 2},{'ab'[n // 160]},{x}" for n, x in enumerate(levels))
        return Source(str(write(["Gauge 7", "time (s),station,level (m)", *rows])), window=32)

    def described(source, **options):
        return vars(open_dataset(source, **options).records)

    source = table(walk)
    expected = described(source)
    np.testing.assert_equal(described(source, keep=True), expected)
    with monkeypatch.context() as patched:
        patched.delattr(readers, "opened")
        np.testing.assert_equal(described(source, keep=True), expected)
        assert described(replace(source, window=16), keep=True)["values"].shape == (20, 16)
    assert described(replace(source, time="none"), keep=True)["spacing_unit"] == "samples"
    assert described(table(walk[::-1]), keep=True)["values"][0, 0] == walk[-1]


def test_the_command_reports_and_saves(walk, write, tmp_path):
    arguments = [str(write(["level", *map(str, walk)])), "--window", "32", "--tau", "2"]
    result = CliRunner().invoke(data, [*arguments, "--json", "--out", str(out := tmp_path / "x.npy")])
    report, matrix = json.loads(result.stdout), walk.reshape(10, 32)
    assert np.array_equal(np.load(out), matrix)
    assert report["values"]["std"] == pytest.approx(walk.std())
    increments = matrix[:, 2:] - matrix[:, :-2]
    assert report["observed"]["kurtosis"] == pytest.approx(stats.kurtosis(increments, None, fisher=False))
    assert "10 × 32" in CliRunner().invoke(data, arguments).stdout
    assert "geomagnetic" in CliRunner().invoke(data, []).stdout
    assert "disc" in json.loads(CliRunner().invoke(data, ["--json"]).stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["geomagnetic", "--tau", "128"], "does not fit"),
        (["geomagnetic", "--window", "0"], "whole number"),
        (["geomagnetic", "--observable", "log-return"], "positive values"),
        (["disc", "--parameter", "x"], "NAME=VALUE"),
        (["disc", "--out", __file__], "exists"),
    ],
)
def test_bad_input_exits_with_one_message(arguments, message):
    result = CliRunner().invoke(main, ["data", *arguments])
    assert (result.exit_code, message in result.stderr) == (2, True)
