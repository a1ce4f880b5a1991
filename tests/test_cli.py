import json
import subprocess
import sys

import click
import numpy as np
import pytest
from click.testing import CliRunner

from tailkit.cli import main
from tailkit.paths import APP_FOLDER


def tailkit(words, code=0):
    result = CliRunner().invoke(main, words.split() if isinstance(words, str) else words)
    assert result.exit_code == code, (result.output, result.exception)
    return result.output


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_from_data_to_a_report(tmp_path):
    tailkit("data geomagnetic --window 64 --out ap.npy")
    assert json.loads(tailkit("check ap.npy --tau 1 --json"))["verdict"] in (
        "interior",
        "boundary",
        "undecided",
    )
    assert (
        json.loads(tailkit("train ap.npy --model ddim --steps 5 --sampling-steps 2 --out run --json"))[
            "steps"
        ]
        == 5
    )
    tailkit("sample run --count 300 --sampler ddpm --out samples.npy")
    assert np.load("samples.npy").shape == (300, 64)
    assert (
        json.loads(tailkit("compare samples.npy --training ap.npy --tau 1 --json"))["training_reach"] <= 1e-2
    )
    assert json.loads(tailkit("resume run --steps 2 --samples 200 --json"))["samples"] == 200
    assert "the training data alone" in tailkit("compare run")
    tailkit("report run --out report.html")
    assert "tailkit train" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    "words",
    ["data {}", "check {}", "train {} --model ddim --steps 1 --batch 2", "compare {} --training x.npy"],
)
def test_no_value_of_any_option_gives_a_traceback(words):
    np.save("x.npy", np.random.default_rng(0).standard_t(4, (40, 12)))
    command = main.commands[words.split()[0]]
    options = [each.opts[0] for each in command.params if isinstance(each, click.Option) and not each.is_flag]
    for option in options:
        for value in ("-1", "0", "nan", "9" * 30):
            result = CliRunner().invoke(main, [*words.format("x.npy").split(), f"{option}={value}"])
            assert isinstance(result.exception, SystemExit | None), (option, value, result.exception)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train geomagnetic --tau 500", "τ = 500"),
        ("train geomagnetic --model gan", "Choose from"),
        ("train geomagnetic --steps 1 --minutes 1", "not both"),
        ("sample nothing --out x.npy", "not a run"),
        ("check nothing.csv", "nothing.csv"),
    ],
)
def test_bad_input_exits_2_with_one_message(words, cause):
    (message,) = tailkit(words, code=2).splitlines()
    assert cause in message


@pytest.mark.parametrize(
    ("words", "unneeded"),
    [("--help", "numpy"), ("runs", "torch"), ("check disc --count 200", "torch"), ("data disc", "streamlit")],
)
def test_a_command_loads_only_what_it_needs(words, unneeded):
    script = (
        f"import sys; from tailkit.cli import main; main({words.split()}, standalone_mode=False);"
        f"sys.exit({unneeded!r} in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=APP_FOLDER, check=False).returncode == 0


def test_training_warns_when_the_held_out_groups_can_judge_nothing(tmp_path):
    np.save(file := tmp_path / "few.npy", np.random.default_rng(0).standard_normal((48, 40)))
    result = CliRunner().invoke(main, ["train", str(file), "--model", "ddpm", "--steps", "1"])
    assert "cannot judge any level" in result.stderr
    assert "--folds 2" in result.stderr
