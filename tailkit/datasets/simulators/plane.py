"""Point sets in the plane. Each point has a severity, which puts the extremes at a known place."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from tailkit.datasets.simulators.base import Chunk, Simulator
from tailkit.progress import Progress
from tailkit.records import Records

GRID_CENTRES = np.array([complex(i, j) for i in range(3) for j in range(3)])
GRID_WEIGHTS = np.array([0.01, 0.1, 0.3, 0.2, 0.02, 0.15, 0.02, 0.15, 0.05])
BITE_CENTRE, BITE_RADIUS = 0.5, 0.8
"""The disc that is taken out of the unit disc to leave the crescent."""


class _PlaneToy(Simulator):
    @property
    def width(self) -> int:
        return 2

    @abstractmethod
    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The points, as complex numbers, and their severities."""

    def records(self, chunk: Chunk, progress: Progress) -> Records:
        points, severity = self.draw(chunk.generator(), self.chunk_size(chunk.role))
        return Records(np.column_stack([points.real, points.imag]), severity=severity)


def _ring(random: np.random.Generator, count: int, hole: float) -> tuple[np.ndarray, np.ndarray]:
    """Uniform points between the radii `hole` and 1, and the share of the area that lies further in."""
    inside, turn = random.random((2, count))
    return np.sqrt(hole**2 + inside * (1 - hole**2)) * np.exp(2j * np.pi * turn), inside


def _severity(closeness: np.ndarray) -> np.ndarray:
    """A uniform score never passes its mean + 2 sd. Its sixth power does, for 7.5 % of the points."""
    return closeness**6


def _normal(random: np.random.Generator, count: int) -> np.ndarray:
    return random.standard_normal(2 * count).view(complex)


@dataclass(frozen=True)
class Disc(_PlaneToy):
    extremes: str

    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        points, inside = _ring(random, count, 0.0)
        return points, _severity(inside if self.extremes == "rim" else 1 - inside)


@dataclass(frozen=True)
class Annulus(_PlaneToy):
    extremes: str
    hole: float

    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        points, inside = _ring(random, count, self.hole)
        closeness = {"outer": inside, "inner": 1 - inside, "middle": 1 - np.abs(2 * inside - 1)}
        return points, _severity(closeness[self.extremes])


@dataclass(frozen=True)
class Crescent(_PlaneToy):
    extremes: str

    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        points = np.empty(0, complex)
        while len(points) < count:
            disc, _ = _ring(random, count, 0.0)
            points = np.append(points, disc[np.abs(disc - BITE_CENTRE) > BITE_RADIUS])[:count]
        thickest = (BITE_CENTRE - BITE_RADIUS - 1) / 2
        distance = {
            "outer": (1 - np.abs(points)) / 0.04,
            "inner": (np.abs(points - BITE_CENTRE) - BITE_RADIUS) / 0.04,
            "middle": (np.abs(points - thickest) / 0.2) ** 2,
        }
        return points, np.exp(-distance[self.extremes])


@dataclass(frozen=True)
class StableCloud(_PlaneToy):
    """Isotropic SαS(scale) points, scale·√A·G, with A positive and (α/2)-stable."""

    alpha: float
    scale: float

    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        mixing = np.full(count, 2.0)
        if self.alpha < 2:
            from scipy.stats import levy_stable

            mixing *= np.cos(np.pi * self.alpha / 4) ** (2 / self.alpha)
            mixing *= levy_stable.rvs(self.alpha / 2, 1, size=count, random_state=random)
        points = np.sqrt(mixing) * _normal(random, count)
        # The radius has no variance, so the rule of mean + 2 sd needs it on a logarithmic scale.
        return self.scale * points, np.log1p(np.abs(points))


@dataclass(frozen=True)
class GaussianGrid(_PlaneToy):
    """Nine Gaussians of unequal weight. A point's severity is minus the log of the density there."""

    spread: float

    def draw(self, random: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        points = random.choice(GRID_CENTRES, count, p=GRID_WEIGHTS) + self.spread * _normal(random, count)
        bumps = np.exp(-0.5 * (np.abs(points[:, None] - GRID_CENTRES) / self.spread) ** 2)
        return points, -np.log(bumps @ GRID_WEIGHTS / (2 * np.pi * self.spread**2))
