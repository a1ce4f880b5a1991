import json
import shlex
from html import escape

import numpy as np
import pytest
from click.testing import CliRunner

from tailkit.cli import main
from tailkit.datasets import Source, open_dataset
from tailkit.tails import compare
from tailkit.tails.outside import arrange


def tailkit(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def fields(*words):
    return json.loads(tailkit("compare", *words, "--json").stdout)


@pytest.fixture
def files(bursty, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sets = {name: bursty(300, 32) for name in ("gan", "truth", "known")}
    sets["gan"][0, 0] = np.nan
    for name, values in sets.items():
        np.save(name, values)
    return sets


def test_a_file_gets_the_same_score_as_from_python(files):
    found = fields(
        "gan.npy", "--reference", "truth.npy", "--training", "known.npy", "--tau", 2, "--lowest", -3
    )
    expected = compare(*files.values(), tau=2, possible=(-3, None))
    assert (found["summary"], found["reach"], found["non_finite"]) == (expected.summary, expected.reach, 1)
    assert found["ratio"] == expected.ratio.tolist()
    assert found["impossible"] == np.sum(files["gan"] < -3)


def test_csv_samples_keep_their_non_finite_values(files):
    np.savetxt("gan.csv", files["gan"], delimiter=",")
    assert (
        fields("gan.csv", "--reference", "truth.npy")["summary"]
        == fields("gan.npy", "--reference", "truth.npy")["summary"]
    )


def test_a_series_alone_is_cut_to_the_samples_length_and_split(files, rng):
    np.save("series", rng.standard_normal(32 * 500))
    text = tailkit("compare", "gan.npy", "--training", "series.npy").stdout
    assert "The reference, 100 records" in text
    assert "held out" in text
    assert all(name in text for name in ("Pareto fit", "Gaussian surrogate", "Half the reference", "MSLE"))


def test_a_run_is_never_judged_on_its_own_training_records(run):
    held_out = len(open_dataset(Source("geomagnetic")).reference)
    for extra in ([], ["--reference", "geomagnetic"]):
        found = fields(run.folder, *extra)
        assert f"{held_out} records" in found["notes"][0]
        assert (found["name"], found["observable"]["tau"]) == (run.name, 1)


def test_the_report_holds_the_verdicts_figures_settings_and_commands(run, tmp_path):
    out = tmp_path / "run.html"
    assert tailkit("report", run.folder, "--out", out).exit_code == 0
    html = out.read_text(encoding="utf-8")
    wanted = [fields(run.folder)["summary"], run.name, run.command(), "Verdict: ", "steps taken"]
    assert all(escape(text) in html for text in [*wanted, shlex.join(["tailkit", "report", str(run.folder)])])
    assert html.count("<figure>") == 13
    refused = tailkit("report", run.folder, "--out", out)
    assert (refused.exit_code, out.read_text(encoding="utf-8")) == (2, html)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("gan.npy", "pass --reference, --training or both"),
        ("absent", "is not a run"),
        ("absent.npy --reference truth.npy", "No such file"),
        ("objects.npy --reference truth.npy", "cannot be read as a NumPy array"),
        ("empty.npy --reference truth.npy", "cannot be read as a NumPy array"),
        ("words.npy --reference truth.npy", "real numbers"),
        ("short.npy --reference truth.npy", "has 7 values"),
        ("gan.npy --reference truth.npy --tau 32", "at most 31"),
        ("gan.npy --reference truth.npy --lowest nan", "lower limit first"),
    ],
)
def test_bad_input_exits_2_with_its_cause(files, tmp_path, words, message):
    np.save("objects", np.array([{}]), allow_pickle=True)
    np.save("words", np.full((3, 32), "a"))
    np.save("short", np.ones((3, 7)))
    (tmp_path / "empty.npy").touch()
    result = tailkit("compare", *words.split())
    assert result.exit_code == 2
    assert message in result.stderr


def test_other_generators_layouts_are_understood():
    values = np.arange(24.0).reshape(2, 4, 3)
    assert np.array_equal(arrange(values.swapaxes(1, 2), (4, 3))[0], values)
    assert np.array_equal(arrange(values[:, None, :, 0], (4,))[0], values[:, :, 0])
    records, note = arrange(np.arange(10.0), (4,))
    assert (records.tolist(), "leaving 2 over" in note) == ([[0, 1, 2, 3], [4, 5, 6, 7]], True)
