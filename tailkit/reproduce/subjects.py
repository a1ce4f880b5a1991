"""The data sets on which the verdict is tested. The thesis's three, which suggested it, are left out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy import signal

from tailkit.datasets import Source, open_dataset
from tailkit.errors import InputError
from tailkit.records import Records

TRAINING_RECORDS, REFERENCE_RECORDS, LENGTH = 500, 20_000, 128
FOLDS = 3
SIMULATED_FAMILIES = ("volatility", "packets", "student", "gaussian")

type Sets = tuple[Records, Records]


@dataclass(frozen=True)
class Subject:
    """`sets` gives a seed's training set and reference. Sets of one `family` are kin, and scored together."""

    name: str
    family: str
    sets: Callable[[int], Sets]
    tau: int = 5


def subjects(folder: Path | None) -> list[Subject]:
    """The simulated sets, the ap index, and the measurements in `folder` if one is given."""
    drawn = [
        Subject(name.format(extent), family, partial(_drawn, partial(draw, extent=extent)))
        for family, name, draw, extents in (
            ("volatility", "Volatility with a memory of {}", _volatility, (2, 16, 128, 1024)),
            ("packets", "Wave packets of width {}", _packets, (2, 12, 72)),
            ("student", "Student-t in blocks of {}", _student, (1, 16, 128)),
        )
        for extent in extents
    ]
    control = Subject("Gaussian process", "gaussian", partial(_drawn, partial(_smooth, memory=3)))
    measured = [("ap index", "geomagnetic", Source("geomagnetic"), 1), *(_files(folder) if folder else ())]
    real = [Subject(name, family, partial(_measured, source), tau) for name, family, source, tau in measured]
    return [*drawn, control, *real]


def _files(folder: Path) -> list[tuple[str, str, Source, int]]:
    def file(name: str, **options: object) -> Source:
        if not (folder / name).is_file():
            raise InputError(f"{folder} lacks {name}. The documentation says where each file comes from.")
        return Source.from_json({"name": str(folder / name), **options})

    river = file("usgs_plumtree_run_5min.parquet", column="USGS:01581752:00060:00000")
    sonic = file("TOA5_6843.ts_Above_2012_06_07_1245.dat", column="Uz", window=16)
    return [
        ("Plumtree Run discharge", "river", river, 5),
        ("River gauge 33029", "river", file("33029_multiple.mat", column="Q_15min"), 5),
        ("Buoy heave", "buoy", file("waverider_heave_cm_records.npy", window=64), 5),
        ("Sonic anemometer", "sonic", sonic, 1),
    ]


def _drawn(draw: Callable[[Generator, int], np.ndarray], seed: int) -> Sets:
    training = draw(np.random.default_rng([0, seed]), TRAINING_RECORDS)
    reference = draw(np.random.default_rng([1]), REFERENCE_RECORDS)
    return Records(training.astype(np.float32)), Records(reference.astype(np.float32))


def _measured(source: Source, seed: int) -> Sets:
    """The smaller part trains, so that the larger one can judge rarer events than the model saw."""
    data = open_dataset(replace(source, folds=FOLDS, fold=seed % FOLDS, seed=seed // FOLDS))
    assert isinstance(data.reference, Records)
    return data.reference, data.training


def _smooth(rng: Generator, count: int, memory: float) -> np.ndarray:
    """A stationary first-order autoregression of unit variance."""
    kept, noise = np.exp(-1 / memory), rng.standard_normal((count, LENGTH))
    noise[:, 1:] *= np.sqrt(1 - kept**2)
    return signal.lfilter([1], [1, -kept], noise, axis=1)


def _volatility(rng: Generator, count: int, extent: int) -> np.ndarray:
    return _smooth(rng, count, 3) * np.exp(0.4 * _smooth(rng, count, extent))


def _packets(rng: Generator, count: int, extent: int) -> np.ndarray:
    """A slow background, and in each record one wave packet of exponential height."""
    time = np.arange(LENGTH) - rng.uniform(0, LENGTH, (count, 1))
    wave = np.cos(2 * np.pi * (time / 10 + rng.random((count, 1)))) * np.exp(-0.5 * (time / extent) ** 2)
    return _smooth(rng, count, 20) + 0.6 * rng.exponential(size=(count, 1)) * wave


def _student(rng: Generator, count: int, extent: int) -> np.ndarray:
    """Student-t noise of 6 degrees, in which each block of samples shares its random variance."""
    variances = np.repeat(6 / rng.chisquare(6, (count, LENGTH // extent)), extent, axis=1)
    return rng.standard_normal((count, LENGTH)) * np.sqrt(variances)
