"""The DLPM paper's experiment on MNIST, at a size that a CPU can train in minutes."""

import os
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from tailkit.datasets import Source, images
from tailkit.diffusion.settings import Settings
from tailkit.errors import InputError
from tailkit.progress import Progress, silent
from tailkit.records import Records
from tailkit.reproduce import published, scores
from tailkit.reproduce.lenet import CLASSES, SIDE, LeNet
from tailkit.reproduce.results import PERFECT, Result, Row, Table
from tailkit.reproduce.trials import Trial, in_turn

SCORED_IMAGES, DRAWN_IMAGES, SURE = 500, 40, 0.9
SAMPLINGS = {
    "auto": [("ddpm", 50), ("multistep", 25), ("multistep", 10), ("multistep", 5)],
    "ddpm": [("ddpm", 100), ("ddim", 25), ("ddim", 10), ("ddim", 5)],
    "dlpm": [("dlpm", 100), ("dlim", 25), ("dlim", 10), ("dlim", 5)],
}
"""For each model, its samplers and their steps. DLPM has α = 1.7."""


def mnist(
    folder: str | os.PathLike[str] | None = None,
    seeds: int = 1,
    steps: int = 13_000,
    models: Sequence[str] = tuple(SAMPLINGS),
    progress: Progress = silent,
) -> Result:
    if not models or set(models) - SAMPLINGS.keys():
        raise InputError(f"Choose the models from {', '.join(SAMPLINGS)}.")
    digits, labels = _labelled(folder)
    order = np.random.default_rng(0).permutation(len(digits))
    held, kept = np.split(order, [len(digits) // 5])
    training, count = digits.take(kept), min(SCORED_IMAGES, len(held))
    trials = [
        Trial(training, Settings(model, steps=steps, seed=seed, image_width=SIDE))
        for model, seed in product(dict.fromkeys(models), range(seeds))
    ]
    samples: dict[str, list[np.ndarray]] = defaultdict(list)
    for trial, share in in_turn(trials, progress):
        for (sampler, sampling_steps), report in in_turn(SAMPLINGS[trial.settings.model], share):
            pixels = trial.samples(count, sampler, sampling_steps, report)
            name = sampler if sampler == "multistep" else sampler.upper()
            name = f"Auto, {name}" if trial.settings.model == "auto" else name
            samples[f"{name}, {sampling_steps} steps"].append(np.clip(pixels, 0, 255))
    samples[PERFECT] = [
        digits.values[np.random.default_rng(seed).choice(held, count, replace=False)] for seed in range(seeds)
    ]

    network = LeNet(training.values, labels[kept])
    real = network.look_at(training.values)[0]
    accuracy = np.mean(network.look_at(digits.values[held])[1].argmax(axis=1) == labels[held])
    distances, legible = [], []
    for label, sets in samples.items():
        features, classes = zip(*map(network.look_at, sets), strict=True)
        values = tuple(scores.frechet_distance(seen, real) for seen in features)
        distances.append(Row(label, values))
        legible.append(Row(label, tuple(float(np.mean(p.max(axis=1) > SURE)) for p in classes)))

    best = min(distances[:-1], key=lambda row: row.ours.mean)
    protocol = (
        f"Seeds: {seeds}. Each model trains for {steps:,} steps of batch 32 on "
        f"{len(kept):,} images. {count} generated images, limited to the pixel range 0 to 255, are scored "
        "against the training images; perfect samples are held-out images. The features are the last 84 of "
        f"a LeNet-5 that is fitted to the training images and reads {accuracy:.1%} of the held-out ones."
    )
    tables = (
        Table("Fréchet distance on LeNet-5 (lower is better), NOT comparable with the FID", tuple(distances)),
        Table(f"Share of images that LeNet-5 reads with a probability above {SURE}", tuple(legible)),
    )
    fids = ", ".join(f"{name} {fid}" for name, fid in published.MNIST_FID.items())
    findings = (
        f"Our best is {best.label}, at {best.ours}; perfect samples score {distances[-1].ours}.",
        f"The published FIDs ({fids}) are on Inception features, after 900 epochs, at 1,000 sampling steps.",
    )
    pictures = {label: sets[0][:DRAWN_IMAGES].reshape(-1, SIDE, SIDE) for label, sets in samples.items()}
    return Result("MNIST", protocol, tables, findings, pictures)


def _labelled(folder: str | os.PathLike[str] | None) -> tuple[Records, np.ndarray]:
    if not (folder and images.is_folder(source := Source(os.fspath(folder)))):
        raise InputError(
            "Give --folder, with MNIST's train-images-idx3-ubyte and train-labels-idx1-ubyte in it."
        )
    (digits, width), labels = images.read(source), images.labels(Path(source.name))
    if digits.values.shape != (len(labels), SIDE**2) or width != SIDE or labels.max() >= CLASSES:
        raise InputError(f"Expected grey images of {SIDE} × {SIDE} pixels, each with a label from 0 to 9.")
    if len(digits) < 10 or not np.ptp(digits.values):
        raise InputError("The folder needs at least 10 images, and they must not be blank.")
    return digits, labels
