"""The lessons' pictures, as data for assets/lessons: every position of every slider, and the words beside it.

A scene names its `painter`, and lists its `sliders`. Its `readouts` follow the first slider, and each is a
name and then pairs of a figure and a note.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tailkit.figures import theme
from tailkit.geometry import Standing, Sweep
from tailkit.geometry.admissibility import FEW_NEIGHBOURS
from tailkit.geometry.shares import wilson_interval
from tailkit.lessons import noise
from tailkit.lessons.admissible import Crescent
from tailkit.lessons.degree import Anatomy
from tailkit.lessons.dimensions import Ball, Hyperballs

type Scene = dict[str, Any]
type Readout = list[Any]

COLOURS = {
    "extreme": theme.EXTREME,
    "quiet": theme.GREY,
    "behind": theme.ORANGE,
    "near": theme.GREEN,
    "middling": theme.ORANGE,
    "low": theme.SKY,
}
"""Ordinary points take the page's own blue, which is lighter on a dark page."""
_DRAWN_PATHS = 100
_NOISE_EDGES = np.arange(-24.5, 25) / 3
"""The data's values stand in the middle of their bins."""


def degree(disc: Anatomy) -> Scene:
    deltas, radii = disc.sweep.deltas, np.linalg.norm(disc.points, axis=1)
    rim = np.argmin(np.linalg.norm(disc.points - (0.77, 0.45), axis=1))
    return {
        "painter": "degree",
        "alt": "A disc with one point's δ-ball, attractor and dividing line, and B against the radius",
        "sliders": [_slider("δ", (f"δ = {delta:.3f}" for delta in deltas), disc.sweep.nearest(0.5))],
        "places": {"Near the rim": rim, "In the middle": np.argmin(radii)},
        "range": [disc.sweep.degrees.min() / 1.2, disc.sweep.degrees.max() * 1.2],
        "deltas": deltas,
        "points": disc.points,
        "attractors": disc.attractors,
        "ahead": disc.ahead,
        "behind": disc.behind,
        "degrees": disc.sweep.degrees.round(4),
    }


def admissible(crescent: Crescent) -> Scene:
    sweep, points = crescent.sweep, crescent.points
    slider = _slider("δ", (f"δ = {delta:#.3g}" for delta in sweep.deltas), crescent.examples[1])
    standings = [Standing(standing) for standing in sweep.standings]
    slider["strip"] = [standing.label for standing in standings]
    slider["notes"] = [
        f"{'Admissible' if good else 'Not admissible'}: {standing.reason}."
        for standing, good in zip(standings, sweep.admissible, strict=True)
    ]
    return {
        "painter": "admissible",
        "alt": "A crescent of points coloured by boundary degree, beside three examples of δ",
        "sliders": [slider],
        "places": dict(zip(("Too small", "Right", "Too large"), crescent.examples, strict=True)),
        "deltas": sweep.deltas,
        "points": points.round(4),
        "centre": np.argmin(np.linalg.norm(points - (-0.2, 0.4), axis=1)),
        "degrees": sweep.degrees.round(2),
        "readouts": [
            [
                ["Neighbours", (f"{_neighbours(sweep, step):,.0f}", f"median, of {len(points):,}")],
                ["Outer edge", (f"{crescent.outer[step]:.1f}", "median B")],
                ["Edge of the hollow", (f"{crescent.hollow[step]:.1f}", "median B")],
                ["Deep inside", (f"{crescent.deep[step]:.1f}", "median B")],
            ]
            for step in range(len(sweep.deltas))
        ],
    }


def dimensions(hyperballs: Hyperballs) -> Scene:
    balls = hyperballs.balls
    edges = np.linspace(0, np.ceil(max(ball.distances.max() for ball in balls)), 61)
    return {
        "painter": "dimensions",
        "alt": "The hyperball seen from one extreme, the distances from it, and B against the radius",
        "sliders": [_slider("Dimension", (f"Dimension {ball.dimension:,}" for ball in balls), 0)],
        "delta": hyperballs.delta,
        "radii": hyperballs.radii.round(4),
        "extreme": hyperballs.extreme,
        "watched": hyperballs.watched,
        "edges": edges,
        "balls": [
            {
                "flat": ball.flat.round(3),
                "heights": np.histogram(ball.distances, edges)[0],
                "neighbours": ball.sweep.counts[0, hyperballs.watched] - 1,
                "degrees": ball.sweep.degrees[0].round(2),
                "isolated": ball.sweep.isolated[0],
                "cutoff": ball.shares.cutoffs[0],
            }
            for ball in balls
        ],
        "readouts": [_ball_readouts(ball, int(hyperballs.extreme.sum())) for ball in balls],
    }


def heavy_noise(diffusions: tuple[noise.Diffusion, ...]) -> Scene:
    """The last of `diffusions` is the Gaussian one."""
    levels = range(noise.STEPS + 1)
    times = [f"Forward, t = {t}" for t in levels] + [f"Reverse, t = {t}" for t in reversed(levels)]
    return {
        "painter": "noise",
        "alt": "Paths from data to noise and back, for Gaussian and for stable noise, with their histograms",
        "sliders": [
            _slider("α", (f"α = {each.alpha}" for each in diffusions), noise.ALPHAS.index(1.5)),
            _slider("Time", times, len(times) - 1),
        ],
        "extreme": noise.EXTREME,
        "key": {
            "ordinary": "ordinary values",
            "extreme": f"the extreme value, {noise.WEIGHTS[-1]:.0%} of the data",
        },
        "count": noise.PATHS,
        "edges": _NOISE_EDGES,
        "processes": [[_process(each.forward), _process(each.reverse)] for each in diffusions],
        "readouts": [_noise_readouts(diffusions[-1], each) for each in diffusions],
    }


def _slider(name: str, labels: Iterable[str], start: int) -> dict[str, Any]:
    return {"name": name, "labels": list(labels), "start": start}


def _neighbours(sweep: Sweep, step: int) -> float:
    return float(np.median(sweep.counts[step])) - 1


def _ball_readouts(ball: Ball, extremes: int) -> list[Readout]:
    shares, count = ball.shares, ball.sweep.counts.shape[1]
    interval = f"95% interval {shares.low[0] * 100:z.0f}–{shares.high[0]:.0%}"
    return [
        ["Spread of its distances", (f"{ball.distances.std() / ball.distances.mean():.0%}", "sd over mean")],
        ["Median point's neighbours", (f"{_neighbours(ball.sweep, 0):,.0f}", f"of {count:,}")],
        [
            f"Of {extremes} extremes, isolated",
            (f"{shares.isolated[0]:.0%}", f"under {FEW_NEIGHBOURS} neighbours"),
        ],
        ["Extremes called interior", (f"{shares.interior[0]:.0%}", interval)],
    ]


def _process(paths: np.ndarray) -> dict[str, np.ndarray]:
    """Some of the paths, and the histogram of them all at each level."""
    return {
        "paths": paths[:, :_DRAWN_PATHS].T.astype(np.float64).round(2),
        "heights": np.array([np.histogram(level, _NOISE_EDGES)[0] for level in paths]),
    }


def _noise_readouts(gaussian: noise.Diffusion, stable: noise.Diffusion) -> list[Readout]:
    def share(name: str, happened: np.ndarray) -> tuple[str, str]:
        low, high = wilson_interval(happened.mean(), len(happened))
        return f"{happened.mean():.1%}", f"{name}, {low * 100:z.1f}–{high:.1%}"

    both = {"Gaussian": gaussian, "stable": stable}.items()
    return [
        [
            f"Ordinary paths that reach {noise.EXTREME:g}",
            *(share(name, each.strayed) for name, each in both),
        ],
        [
            f"Pure noise above {noise.EXTREME:g}",
            *((f"1 in {float(f'{1 / each.beyond:.2g}'):,.0f}", f"{name}, exact") for name, each in both),
        ],
        [
            f"Extremes generated (truth {noise.WEIGHTS[-1]:.0%})",
            *(share(name, each.reverse[0] == noise.EXTREME) for name, each in both),
        ],
    ]
