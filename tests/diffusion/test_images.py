"""Folders of images, and records with channels, from the file to the samples."""

import gzip
import json
import struct

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import tailkit
from tailkit.cli import main
from tailkit.datasets import Source, images, open_dataset
from tailkit.diffusion.model import Model
from tailkit.diffusion.settings import Settings
from tailkit.diffusion.training import Trainer
from tailkit.errors import InputError
from tailkit.records import Records

PIXELS = np.random.default_rng(0).integers(0, 256, (12, 5, 7), dtype=np.uint8)
IDX = b"\0\0\x08\x03" + struct.pack(">III", 12, 5, 7) + PIXELS.tobytes()


def write_cifar(folder, classes):
    """An image's red holds its number in two digits, its green its rows, and its blue its columns."""
    rows = np.zeros((len(classes), 3073), np.uint8)
    rows[:, 0], (rows[:, 1], rows[:, 2]) = classes, divmod(np.arange(len(classes)), 256)
    rows[:, 1025:2049], rows[:, 2049:] = divmod(np.arange(1024), 32)
    for number, batch in enumerate(np.array_split(rows, 5), start=1):
        batch.tofile(folder / f"data_batch_{number}.bin")


@pytest.mark.parametrize(
    "name", ["train-images-idx3-ubyte", "train-images.idx3-ubyte", "train-images-idx3-ubyte.gz"]
)
def test_idx_images_are_read_row_by_row(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(IDX) if name.endswith(".gz") else IDX)
    dataset = open_dataset(Source(str(tmp_path), count=10))
    assert dataset.image_width == 7
    assert np.array_equal(dataset.records.values.reshape(10, 5, 7), PIXELS[:10])
    assert (len(dataset.training), len(dataset.reference)) == (8, 2)


def test_cifar_keeps_the_first_images_of_each_class_in_the_long_tailed_counts(tmp_path):
    classes = np.random.default_rng(0).permutation(np.repeat([0, 7, 8, 9], 150))
    write_cifar(tmp_path, classes)
    records = tailkit.load(tmp_path)
    pictures = records.values.reshape(-1, 32, 32, 3)
    numbers = (256 * pictures[:, 0, 0, 0] + pictures[:, 0, 1, 0]).astype(int)
    for label, count in {0: 150, 7: 139, 8: 83, 9: 50}.items():
        assert np.array_equal(numbers[classes[numbers] == label], np.flatnonzero(classes == label)[:count])
    assert pictures[0, 3, 9, 1:].tolist() == [3, 9]
    assert "422 of 600" in records.notes[0]
    assert sum(images.LONG_TAILED_COUNTS) == 12_406


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("data_batch_1", b"\x80\x02", "binary version"),
        ("data_batch_1.bin", bytes(3000), "CIFAR-10 batch"),
        ("data_batch_1.bin", b"", "empty"),
        ("data_batch_1.bin", b"\x0b" * 3073, "class above 9"),
        ("train-images-idx3-ubyte", IDX[:-1], "IDX file"),
        ("train-images-idx3-ubyte", IDX + b"\0", "IDX file"),
        ("train-images-idx3-ubyte", IDX[:4] + b"\xff" * 12, "header counts"),
        ("train-images-idx3-ubyte.gz", IDX, "IDX file"),
    ],
    ids=range(8),
)
def test_a_bad_folder_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        tailkit.load(tmp_path)


def test_options_for_series_are_refused(tmp_path):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(IDX)
    with pytest.raises(InputError, match="takes no window"):
        tailkit.load(tmp_path, window=5)


@given(place=st.integers(0, 40), junk=st.binary(max_size=6), length=st.integers(0, 600), packed=st.booleans())
def test_a_damaged_idx_file_is_refused_or_whole(tmp_path_factory, place, junk, length, packed):
    folder, whole = tmp_path_factory.mktemp("idx"), gzip.compress(IDX, mtime=0) if packed else IDX
    damaged = (whole[:place] + junk + whole[place + len(junk) :])[: 600 - length]
    (folder / f"train-images-idx3-ubyte{'.gz' * packed}").write_bytes(damaged)
    try:
        assert tailkit.load(folder).values.size == PIXELS.size
    except InputError as error:
        assert "train-images" in str(error)


def test_the_cifar_recipe_trains_and_samples(tmp_path):
    write_cifar(tmp_path, np.arange(20) % 10)
    recipe = "--all --model dlpm --alpha 1.5 --levels 4000 --learning-rate 2e-4 --batch 2 --steps 2"
    words = ["train", str(tmp_path), *recipe.split(), "--out", str(tmp_path / "run"), "--json"]
    assert json.loads(CliRunner().invoke(main, words).stdout)["settings"]["image_width"] == 32
    samples = tailkit.open_run(tmp_path / "run").sample(3, steps=2)
    assert samples.shape == (3, 1024, 3)
    assert np.isfinite(samples).all()


def trained(values, **settings):
    model = Model.untrained(values, Settings(**settings))
    Trainer(model, Records(values), tau=1).run()
    return model


def test_the_network_learns_along_an_images_columns():
    """Each column is of one shade, and neighbours in a row are independent."""
    stripes = np.tile(np.random.default_rng(0).standard_normal((200, 1, 8)), (1, 8, 1)).reshape(200, 64)
    samples = trained(stripes, steps=300, batch=8, image_width=8).sample(64).reshape(-1, 8, 8)
    down = np.corrcoef(samples[:, 1:].ravel(), samples[:, :-1].ravel())[0, 1]
    across = np.corrcoef(samples[..., 1:].ravel(), samples[..., :-1].ravel())[0, 1]
    assert down > 0.7
    assert abs(across) < 0.15


@pytest.mark.parametrize("model", ["auto", "dlim"])
def test_three_channels_keep_their_units_and_their_correlation(model):
    a, b = np.random.default_rng(0).standard_normal((2, 300, 16))
    values = np.stack([a, 1000 - 50 * a, 1e-3 * b], axis=2)
    samples = trained(values, model=model, steps=100, batch=32, sampling_steps=10).sample(300).reshape(-1, 3)
    quartiles, correlation = (
        np.quantile(samples, [0.25, 0.5, 0.75], axis=0),
        stats.spearmanr(samples).statistic,
    )
    assert (quartiles[1] - [0, 1000, 0]) / [1, 50, 1e-3] == pytest.approx(0, abs=0.25)
    assert (quartiles[2] - quartiles[0]) / [1, 50, 1e-3] == pytest.approx(1.349, rel=0.35)
    assert correlation[0, 1] < -0.8
    assert abs(correlation[0, 2]) < 0.15
