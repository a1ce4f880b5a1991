import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import tailkit
from tailkit.cli import main
from tailkit.errors import InputError, TrainingError
from tailkit.runs import jobs, list_runs, open_run, storage


def checkpoint_arrays(run):
    return storage.read_checkpoint(run.folder / "checkpoint.safetensors")[1]


@pytest.mark.parametrize("model", ["auto", "dlpm"])
def test_training_in_two_parts_gives_the_weights_of_one(model):
    x = np.random.default_rng(0).standard_normal((30, 70)).cumsum(axis=1)
    whole, parts = (tailkit.train(x, model, steps=steps, batch=4) for steps in (9, 4))
    parts.extend(steps=5)
    parts.finish()
    np.testing.assert_equal(checkpoint_arrays(parts), checkpoint_arrays(whole))


def test_a_moved_run_opens_and_gives_the_same_samples(records, tmp_path):
    run = tailkit.train(records, steps=3)
    expected = run.sample(5)
    moved = open_run(shutil.move(run.folder, tmp_path / "elsewhere"))
    assert np.array_equal(moved.sample(5), expected)
    assert np.array_equal(moved.training().values, records)


@pytest.mark.parametrize(
    "folder", sorted((Path(__file__).parent / "formats").glob("*/*")), ids=lambda folder: folder.name
)
def test_runs_of_every_released_format_open_whole(folder, tmp_path):
    run = open_run(shutil.copytree(folder, tmp_path / "run"))
    stored = np.array(run.generated())
    assert run.status().state == "finished"
    assert run.training().length == run.reference().length == stored.shape[1]
    # A value near the midpoint of two readings may round either way on another processor.
    assert (
        np.isclose(run.sample(len(stored), run.settings.seed), stored, atol=1e-2 * stored.std()).mean() > 0.98
    )
    before = run.checkpoint()["tally"]["step"]
    run.extend(steps=2)
    run.finish()
    assert run.checkpoint()["tally"]["step"] == before + 2


def test_a_newer_format_is_refused_by_name(records):
    run = tailkit.train(records, "ddpm", steps=1)
    (run.folder / "run.json").write_text(json.dumps(run.description() | {"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        open_run(run.folder)


def test_sampling_further_continues_the_sequence_and_training_further_replaces_it(records):
    run = tailkit.train(records, "ddim", steps=2, sampling_steps=2)
    for count in (7, 5):
        run.extend(count=count)
        run.finish()
    before = np.array(run.generated())
    assert np.array_equal(before, run.sample(12))
    run.extend(steps=20)
    run.finish()
    assert np.array_equal(run.generated(), run.sample(12))
    assert not np.array_equal(run.generated(), before)


@pytest.mark.parametrize("source", ["disc", None])
def test_the_stored_command_repeats_the_run(source, records, tmp_path):
    x = records if source is None else tailkit.datasets.Source(source, count=50, seed=3)
    run = tailkit.train(x, "dlpm", minutes=0.001, seed=4, alpha=1.9, isotropic=False, batch=8)
    result = CliRunner().invoke(main, [*shlex.split(run.command())[1:], "--out", str(tmp_path / "again")])
    assert result.exit_code == 0, result.output
    np.testing.assert_equal(checkpoint_arrays(open_run(tmp_path / "again")), checkpoint_arrays(run))


@pytest.mark.parametrize("file", ["run.json", "status.json", "checkpoint.safetensors", "training.npz"])
@pytest.mark.parametrize("content", [b"", b"[1]", b'{"format": 1}'])
def test_a_damaged_run_is_named_and_harms_no_other(file, content, records):
    broken, sound = (tailkit.train(records, "ddim", steps=1, batch=2) for _ in range(2))
    (broken.folder / file).write_bytes(content)
    assert sound in list_runs()
    listing = CliRunner().invoke(main, ["runs"])
    assert listing.exit_code == 0
    assert f"{sound.folder.name}  finished" in listing.output
    if file == "status.json":
        assert file in broken.status().activity
    else:
        with pytest.raises(InputError, match=broken.folder.name):
            broken.training(), broken.sample(1)
    assert CliRunner().invoke(main, ["delete", broken.folder.name, "--yes"]).exit_code == 0
    assert not broken.folder.exists()


def test_no_file_or_run_is_overwritten_or_deleted_unasked(records, tmp_path):
    run = tailkit.train(records, "ddim", steps=1, out=tmp_path / "run")
    with pytest.raises(InputError, match="not empty"):
        tailkit.train(records, steps=1, out=tmp_path / "run")
    (notes := run.folder / "notes.npy").write_text("mine")
    assert CliRunner().invoke(main, ["sample", str(run.folder), "--out", str(notes)]).exit_code == 2
    CliRunner().invoke(main, ["delete", str(run.folder)], input="n\n")
    assert run.status().state == "finished"
    run.delete()
    assert [(file.name, file.read_text()) for file in run.folder.iterdir()] == [("notes.npy", "mine")]


def test_a_name_is_only_text(records):
    run = tailkit.train(records, "ddim", steps=1, name="../../x")
    run.rename("a/b; $(c) <d>")
    assert open_run("a/b; $(c) <d>") == run == list_runs()[0]
    with pytest.raises(InputError, match="printable"):
        run.rename("\x1b[2J")


def test_an_absurd_learning_rate_fails_the_run_and_keeps_the_last_good_checkpoint(records, monkeypatch):
    monkeypatch.setattr(jobs, "CHECKPOINT_SECONDS", 0)
    run = tailkit.train(records, "ddpm", steps=3, sampling_steps=3)
    good = run.sample(3)
    changed = run.description()
    changed["settings"] |= {"learning_rate": 1e25, "steps": 50}
    storage.write_json(run.folder / "run.json", changed)
    with pytest.raises(TrainingError):
        run.finish()
    assert run.status().state == "failed"
    assert "no longer finite at step 5" in run.status().activity
    assert np.array_equal(run.sample(3), good)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_fails_the_run_and_it_resumes_once_there_is_room(records):
    run = tailkit.train(records, "ddim", steps=3)
    (run.folder / "checkpoint.safetensors.part").symlink_to("/dev/full")
    run.extend(steps=2)
    with pytest.raises(TrainingError, match="disk is full"):
        run.finish()
    assert (run.status().state, run.checkpoint()["tally"]["step"]) == ("failed", 3)
    run.finish()
    assert (run.status().state, run.checkpoint()["tally"]["step"]) == ("finished", 5)


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_lack_of_memory_fails_the_run_by_name(library, records, monkeypatch):
    run = tailkit.train(records, "ddim", steps=3)
    monkeypatch.setattr(
        "tailkit.diffusion.training.Trainer.gradients", lambda _: __import__(library).empty(2**58)
    )
    run.extend(steps=2)
    with pytest.raises(TrainingError, match="not enough memory"):
        run.finish()
    assert (run.status().state, run.checkpoint()["tally"]["step"]) == ("failed", 3)


@given(st.lists(st.tuples(st.integers(1, 1200), st.binary(max_size=40)), min_size=1, max_size=5))
def test_a_grown_file_ignores_what_a_killed_writer_left(tmp_path_factory, writes):
    path, parts = tmp_path_factory.mktemp("rows") / "rows.npy", []
    for count, leftover in writes:
        parts.append(np.random.default_rng(count).random((count, 3)))
        storage.append_rows(path, parts[-1])
        with path.open("ab") as file:
            file.write(leftover)
        assert np.array_equal(np.load(path), np.concatenate(parts))
