import json
import struct

import numpy as np
import pytest
from click.testing import CliRunner

from tailkit.cli import main
from tailkit.diffusion.training import Trainer
from tailkit.figures.reproduce import gallery
from tailkit.reproduce import EXPERIMENTS, digits, lenet, plane, stored
from tailkit.reproduce.results import PERFECT


def reproduce(*words, code=0):
    result = CliRunner().invoke(main, ["reproduce", *map(str, words)])
    assert result.exit_code == code, (result.output, result.exception)
    return result.output


@pytest.fixture
def tiny(monkeypatch):
    for name, value in {"STEPS": 2, "LEVELS": 3, "SCORED_POINTS": 400, "FEW_STEPS": (2,)}.items():
        monkeypatch.setattr(plane, name, value)
    monkeypatch.setattr(plane, "TRAINING_POINTS", {"stable": 500, "grid": 500})
    monkeypatch.setattr(plane.scores, "_CLUSTERINGS", 1)


def test_ours_stands_beside_the_published_and_nothing_is_trained_twice(tiny, monkeypatch, tmp_path):
    result = json.loads(reproduce("grid", "--seeds", 2, "--alpha", 1.7, "--json"))
    rows = {row["label"]: row for row in result["tables"][0]["rows"]}
    assert list(rows)[:5] == ["DLPM, α = 1.7", "DLPM₅, α = 1.7", "LIM, α = 1.7", "DDPM", "Auto"]
    assert [row["published"]["mean"] for row in list(rows.values())[:4]] == [0.933, 0.943, 0.868, 0.867]
    assert (rows["DDPM"]["against"], len(set(rows["DDPM"]["values"]))) == ("DLPM, α = 1.7", 2)
    assert 0 < rows["DDPM"]["p_value"] < 1
    assert rows[PERFECT]["ours"]["mean"] > 0.9 > rows["DDPM"]["ours"]["mean"]

    monkeypatch.setattr(Trainer, "step", None)
    text = reproduce("few-steps", "--seeds", 2, "--pictures", tmp_path / "few.html")
    assert "LIM-ODE, 2 steps" in text
    assert "Welch's p" in text
    assert "LIM-ODE, 2 steps" in (tmp_path / "few.html").read_text(encoding="utf-8")


def test_one_seed_has_no_spread_and_no_test(tiny):
    text = reproduce("stable", "--seeds", 1, "--alpha", 2)
    assert "five quantiles" in text
    assert "100 midpoints" in text
    assert "Welch" not in text


def test_the_digits_experiment_tells_real_images_from_untrained_samples(tmp_path, monkeypatch):
    labels = np.arange(100, dtype=np.uint8) % 2
    pixels = np.random.default_rng(0).integers(0, 30, (100, 28, 28), dtype=np.uint8)
    pixels[labels == 0, 10:14], pixels[labels == 1, :, 10:14] = 255, 255
    (tmp_path / "train-images-idx3-ubyte").write_bytes(
        struct.pack(">4I", 2051, 100, 28, 28) + pixels.tobytes()
    )
    assert "train-labels" in reproduce("mnist", "--folder", tmp_path, code=2)
    (tmp_path / "train-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 2049, 100) + labels.tobytes())
    monkeypatch.setattr(lenet, "_STEPS", 20)
    monkeypatch.setattr(digits, "SAMPLINGS", {"dlpm": [("dlpm", 3), ("dlim", 2)]})
    result = digits.mnist(tmp_path, steps=1, models=["dlpm"])
    distances = result.tables[0]
    assert distances["DLIM, 2 steps"].ours.mean > 3 * distances[PERFECT].ours.mean
    assert "NOT comparable" in distances.title
    assert "100.0%" in result.protocol
    assert [sheet.z.shape for sheet in gallery(result).data] == [(84, 224)] * 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("grid --alpha 1.75", "published 1.5"),
        ("grid --alpha nan", "published 1.5"),
        ("few-steps --alpha 1.7", "takes no --alpha"),
        ("grid --stored --seeds 3", "Leave out --stored"),
        ("grid --seeds 0", "--seeds"),
        ("mnist", "Give --folder"),
        ("mnist --model lim", "ddpm, dlpm"),
        ("nothing", "stable"),
    ],
)
def test_bad_options_are_named(words, message):
    assert message in reproduce(*words.split(), code=2)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_stored_result_prints(name):
    assert stored(name).findings[0][:30] in reproduce(name, "--stored")
