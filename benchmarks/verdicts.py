"""The verdict on sets whose right answer is known, over several seeds.

    python benchmarks/verdicts.py [--seeds 5] [--only WORD] [--sets FOLDER]

MMT and turbulence are simulated for each seed, which takes minutes, unless FOLDER holds them as
mmt_seed0.npy and so on (`tailkit data mmt --seed 0 --out mmt_seed0.npy`).
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator, default_rng
from scipy.signal import lfilter

import tailkit
from tailkit import Records
from tailkit.geometry import Check

ALLOWED = {
    "boundary": {"boundary"},
    "interior": {"interior"},
    "undecided": {"undecided"},
    "not boundary": {"interior", "undecided"},
    "not interior": {"boundary", "undecided"},
}


@dataclass(frozen=True)
class Case:
    name: str
    right: str
    make: Callable[[int], Records | np.ndarray]
    tau: int = 5

    def check(self, seed: int) -> Check:
        return tailkit.check(self.make(seed), self.tau)


def builtin(name: str, seed: int, count: int | None = None, **parameters: float | str) -> Records:
    return tailkit.load(name, seed=seed, count=count, parameters=tuple(parameters.items()))


def stored(name: str, folder: Path | None, seed: int) -> Records:
    if folder is None:
        return builtin(name, seed)
    groups = folder / f"{name}_seed{seed}_groups.npy"
    values = np.load(folder / f"{name}_seed{seed}.npy")
    return Records(values, groups=np.load(groups) if groups.exists() else np.arange(len(values)))


def autoregression(random: Generator, shape: tuple[int, ...], memory: float) -> np.ndarray:
    keep = np.exp(-1 / memory)
    noise = random.standard_normal(shape)
    noise[:, 1:] *= np.sqrt(1 - keep**2)
    return lfilter([1], [1, -keep], noise, axis=1)


def hyperball(random: Generator, count: int = 2000, dimension: int = 256) -> np.ndarray:
    directions = random.standard_normal((count, dimension))
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * random.weibull(1.5, (count, 1))


def bursts(random: Generator, count: int = 2000, length: int = 512) -> np.ndarray:
    """Smooth records, one in twenty with a spike that adds about 2 % to its norm."""
    records, struck = autoregression(random, (count, length), 30), np.arange(count // 20)
    records[struck, random.integers(length, size=len(struck))] += random.uniform(3, 5, len(struck))
    return records


def pulses(random: Generator) -> np.ndarray:
    """A square of positions and widths, whose narrowest pulses are the steepest and lie along one side."""
    position, width = random.uniform(-0.5, 0.5, (2000, 1)), random.uniform(0.5, 1.5, (2000, 1))
    return np.exp(-(((np.linspace(-6, 6, 128) - position) / width) ** 2)) / np.sqrt(width)


def ball(random: Generator, dimension: int, severity: Callable[[np.ndarray], np.ndarray]) -> Records:
    directions, radii = random.standard_normal((2000, dimension)), random.random(2000) ** (1 / dimension)
    points = directions * (radii / np.linalg.norm(directions, axis=1))[:, None]
    return Records(points, severity=severity(radii**dimension))


def by_norm(points: np.ndarray) -> Records:
    return Records(points, severity=np.linalg.norm(points, axis=1))


def core_cases(folder: Path | None = None) -> Iterator[Case]:
    for dimension in (32, 256, 2000):
        yield Case(
            f"Weibull hyperball, d = {dimension}",
            "boundary",
            partial(builtin, "hyperball", dimension=dimension),
        )
    yield Case("MMT, τ = 5", "interior", partial(stored, "mmt", folder))
    for lag in (1, 2, 5, 100):
        right = "interior" if lag < 100 else "not boundary"
        yield Case(f"Turbulence, τ = {lag} τη", right, partial(stored, "turbulence", folder), 10 * lag)
    yield Case("Gaussian process, 2,000 samples", "not boundary", partial(builtin, "gaussian", length=2000))
    for length in (128, 256, 2048):
        yield Case(
            f"Gaussian sea, {length:,} samples", "not boundary", partial(builtin, "sea", length=length)
        )
    yield Case("Local bursts", "not boundary", lambda seed: bursts(default_rng(seed)))
    yield Case("Disc, extremes on the rim", "boundary", partial(builtin, "disc", extremes="rim"))
    yield Case("Disc, extremes in the middle", "interior", partial(builtin, "disc", extremes="middle"))
    yield Case("30 records", "undecided", partial(builtin, "hyperball", count=30))
    yield Case("No extremes", "undecided", lambda seed: ball(default_rng(seed), 2, lambda inner: inner))


def further_cases() -> Iterator[Case]:
    ramp = np.linspace(-1, 1, 256)
    drawn: dict[str, dict[str, Callable[[Generator], Records | np.ndarray]]] = {
        "boundary": {
            "Hyperball, 400 records": lambda r: hyperball(r, 400),
            "Hyperball, d = 16": lambda r: hyperball(r, dimension=16),
            "Hyperball with an offset for each record": lambda r: hyperball(r) + r.normal(0, 9, (2000, 1)),
            "Hyperball about a common waveform": lambda r: hyperball(r) + np.sin(3 * ramp),
            "Hyperball in three channels": lambda r: hyperball(r, dimension=384).reshape(-1, 128, 3),
            "Hyperball with its norm as severity": lambda r: by_norm(hyperball(r)),
            "Smooth records, lognormal amplitude": lambda r: (
                autoregression(r, (2000, 256), 10) * r.lognormal(0, 0.5, (2000, 1))
            ),
            "Multivariate Student-t, 4 degrees": lambda r: (
                r.standard_normal((2000, 128)) / np.sqrt(r.chisquare(4, (2000, 1)))
            ),
            "Ball in 3-D, extremes on the surface": lambda r: ball(r, 3, lambda inner: inner**8),
        },
        "not interior": {
            "Hyperball hidden under random trends": lambda r: (
                hyperball(r) + r.normal(0, 0.5, (2000, 1)) * ramp
            ),
            "Random walks, Weibull amplitude": lambda r: hyperball(r).cumsum(axis=1),
            "Volatility that outlasts the record": lambda r: (
                r.standard_normal((2000, 128)) * np.exp(0.5 * autoregression(r, (2000, 128), 300))
            ),
            "Pulses, the narrowest extreme": pulses,
            "Gaussian cloud in 2-D, by norm": lambda r: by_norm(r.standard_normal((2000, 2))),
            "Ball in 8-D, extremes on the surface": lambda r: ball(r, 8, lambda inner: inner**8),
            "Ball in 30-D, extremes on the surface": lambda r: ball(r, 30, lambda inner: inner**8),
        },
        "not boundary": {
            "White noise, 16 samples": lambda r: r.standard_normal((2000, 16)),
            "Gaussian random walks": lambda r: r.standard_normal((2000, 256)).cumsum(axis=1),
            "Very smooth Gaussian records": lambda r: r.standard_normal((2000, 4)) @ ramp ** np.c_[1:5],
            "Gaussian sea, 400 records of 64 samples": lambda r: builtin(
                "sea", int(r.integers(999)), 400, length=64
            ),
            "Gaussian noise about a common step": lambda r: (
                r.standard_normal((2000, 256)) + 9 * np.sign(ramp)
            ),
            "Student-t noise, 3 degrees": lambda r: r.standard_t(3, (2000, 1024)),
            "Student-t noise, 5 degrees": lambda r: r.standard_t(5, (2000, 256)),
            "Volatility with a memory of 5 samples": lambda r: (
                r.standard_normal((2000, 512)) * np.exp(0.5 * autoregression(r, (2000, 512), 5))
            ),
            "Sine waves of one amplitude, with spikes": lambda r: (
                np.sin(9 * ramp + r.uniform(0, 2 * np.pi, (2000, 1))) + 2 * (r.random((2000, 256)) < 2e-4)
            ),
            "Bursts in one of three channels": lambda r: np.dstack(
                [bursts(r), autoregression(r, (2000, 512, 2), 30)]
            ),
            "Ball in 50-D, extremes at the centre": lambda r: ball(r, 50, lambda inner: -np.log(inner)),
            "Disc, extremes anywhere": lambda r: ball(r, 2, lambda inner: r.exponential(size=len(inner))),
        },
    }
    for right, family in drawn.items():
        for name, draw in family.items():
            yield Case(name, right, lambda seed, draw=draw: draw(default_rng(seed)))
    for shape in ("annulus", "crescent"):
        for place, right in (
            ("outer", "not interior"),
            ("inner", "not interior"),
            ("middle", "not boundary"),
        ):
            yield Case(f"{shape.title()}, extremes {place}", right, partial(builtin, shape, extremes=place))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", default="", help="run the cases whose name holds this word")
    parser.add_argument("--sets", type=Path)
    options = parser.parse_args()

    print("| Data | Right answer | Verdicts | Radial share | Of Gaussian surrogates |\n|---|---|---|---|---|")
    misses = 0
    for case in (*core_cases(options.sets), *further_cases()):
        if options.only.lower() not in case.name.lower():
            continue
        checks = [case.check(seed) for seed in range(options.seeds)]
        misses += sum(check.verdict not in ALLOWED[case.right] for check in checks)
        tally = Counter(check.verdict for check in checks).most_common()
        cells = [case.name, case.right, ", ".join(f"{count} {verdict}" for verdict, count in tally)]
        for kind in ("radial", "gaussian"):
            shares = [radial.share for check in checks if (radial := getattr(check.evidence, kind, None))]
            cells.append(f"{min(shares):z.2f} to {max(shares):z.2f}" if shares else "")
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nMisses: {misses}")
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
