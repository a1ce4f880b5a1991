"""Velocities of tracers in forced, statistically steady turbulence.

One flow carries both the training tracers and the reference's. Two flows this short differ in their mean
dissipation, and so in their tails, by more than a model's error that one would want to detect.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import fft

from tailkit import cache
from tailkit.cache import Arrays
from tailkit.datasets.simulators.base import Chunk, Role
from tailkit.datasets.simulators.entries import TRACER_SPACING
from tailkit.datasets.simulators.navier_stokes import Backend, Box, Flow, Forcing
from tailkit.datasets.simulators.solved import Solved
from tailkit.errors import InputError
from tailkit.progress import Progress, silent
from tailkit.records import Records

SAMPLES = 2000
FORCE, FORCE_MEMORY = 0.65, 2.0
"""The force's rms and its slow time scale, set so that the long-run mean dissipation ε is close to 1."""
SPIN_UP = 6.0
"""Time from the random start to the first sample: about five turnovers of the large eddies."""
_LEAD_IN = 10
"""Samples between the tracers' release and the first that is kept, while their scheme gains its order."""


@dataclass(frozen=True)
class FlowSummary:
    """Means over the recorded time, in the box's units."""

    viscosity: float
    energy: float
    dissipation: float
    highest_wavenumber: int

    @property
    def reynolds(self) -> float:
        """The Taylor-scale Reynolds number."""
        return 2 / 3 * self.energy * math.sqrt(15 / (self.viscosity * self.dissipation))

    @property
    def resolution(self) -> float:
        """The highest wavenumber along an axis, times the Kolmogorov length η."""
        return self.highest_wavenumber * (self.viscosity**3 / self.dissipation) ** 0.25

    @property
    def spacing(self) -> float:
        """The time between samples, in units of τη from this stretch's own dissipation."""
        return TRACER_SPACING * math.sqrt(self.dissipation)


@dataclass(frozen=True)
class Turbulence(Solved):
    grid: int
    resolution: float
    components: int
    tracers: int
    reference_tracers: int
    device: str

    activity = "Simulating turbulence"
    quantum, rounding_error = 0.02, "0.004 uη"

    @property
    def width(self) -> int:
        return SAMPLES * self.components

    @property
    def viscosity(self) -> float:
        """ν = η^(4/3) at ε = 1."""
        return (self.resolution / ((self.grid - 1) // 3)) ** (4 / 3)

    @property
    def chunk_seconds(self) -> float:
        cells = 1e-3 + 1.5e-7 * self.grid**3 * (self.grid / 48) ** 0.5 * (self.resolution / 0.8) ** (2 / 3)
        return (SAMPLES + 450) * cells + SAMPLES * 4e-7 * (self.tracers + self.reference_tracers)

    def workers(self) -> int:
        # A flow of the thesis's size holds 1.2 GB while it is being cached.
        return min(super().workers(), 4) if self.device == "cpu" else 1

    def key(self, chunk: Chunk) -> list[Any]:
        # The same tracers serve as records of one component and of three.
        return super(Turbulence, replace(self, components=3)).key(chunk)

    def _particles(self, role: Role) -> int:
        return self.tracers if role == "training" else self.reference_tracers

    def chunk_size(self, role: Role) -> int:
        return self._particles(role) * 3 // self.components

    def usual_count(self, count: int) -> int:
        return count // self.components

    def reference_count(self, usual: int, training_count: int) -> int:
        return math.ceil(training_count / self.chunk_size("training")) * self.chunk_size("reference")

    def chunks(self, role: Role, seed: int, count: int) -> list[Chunk]:
        flows = [replace(chunk, seed=seed) for chunk in super().chunks(role, seed, count)]
        fitting = cache.SIZE_LIMIT * 3 // 4 // ((self.tracers + self.reference_tracers) * 3 * SAMPLES * 4)
        if len(flows) > fitting:
            raise InputError(
                f"This needs {len(flows):,} flows, and the cache has room for the tracers of {fitting:,}. "
                "Lower the count, or raise the number of training tracers."
            )
        return flows

    def _backend(self) -> Backend:
        if self.device == "cpu":
            return Backend()
        backend = Backend.torch(self.device)
        if not backend.arrays.cuda.is_available():
            raise InputError("torch finds no CUDA device here. Set the device to cpu.")
        return backend

    def simulate(self, chunk: Chunk, progress: Progress) -> Arrays:
        with fft.set_workers(Solved.workers(self)):
            velocities, means = self.follow(replace(chunk, role="training").generator(), progress)
        training, reference = np.split(velocities, [3 * self.tracers])
        wanted, other = (training, reference) if chunk.role == "training" else (reference, training)
        sibling = replace(chunk, role="reference" if chunk.role == "training" else "training")
        cache.cached(self.key(sibling), lambda: {"values": other, "means": means})
        return {"values": wanted, "means": means}

    def follow(self, random: np.random.Generator, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """Run one flow. Returns (particles · 3) × samples in units of uη, and the mean energy and ε."""
        from tailkit.datasets.simulators.tracers import Tracers

        box, kolmogorov_time = Box(self.grid, self._backend()), math.sqrt(self.viscosity)
        interval = TRACER_SPACING * kolmogorov_time
        forcing = Forcing(box, FORCE, FORCE_MEMORY, kolmogorov_time, random)
        flow = Flow(box, _stirred(box, random), self.viscosity, forcing)
        spin_up = round(SPIN_UP / interval)

        def advance(sample: int) -> None:
            progress((spin_up + sample) / (spin_up + SAMPLES), self.activity)
            flow.advance(interval)

        for sample in range(-spin_up, -_LEAD_IN):
            advance(sample)
        # A child stream leaves the flow the same for any number of tracers.
        positions = 2 * np.pi * random.spawn(1)[0].random((self.tracers + self.reference_tracers, 3))
        tracer_box = Box(self.grid, box.backend)
        tracers = Tracers(positions, tracer_box.spline(flow.modes), interval)
        velocities, budget = np.empty((positions.size, SAMPLES), np.float32), []

        def track(sample: int, modes: np.ndarray) -> None:
            tracers.advance(tracer_box.spline(modes))
            if sample >= 0:
                velocities[:, sample] = tracers.velocities.ravel() / self.viscosity**0.25

        # The tracers do not act on the flow, so they follow one sample behind it on another core.
        with ThreadPoolExecutor(1) as behind:
            advance(-_LEAD_IN)
            for sample in range(-_LEAD_IN, SAMPLES):
                tracking = behind.submit(track, sample, flow.modes)
                if sample >= 0 and sample % 10 == 0:
                    budget.append((flow.energy(), flow.dissipation()))
                advance(sample + 1)
                tracking.result()
        return velocities, np.mean(budget, axis=0)

    def to_coefficients(self, values: np.ndarray) -> np.ndarray:
        return fft.dct(values, norm="ortho")

    def from_coefficients(self, coefficients: np.ndarray) -> np.ndarray:
        return fft.idct(coefficients, norm="ortho", overwrite_x=True)

    def records(self, chunk: Chunk, progress: Progress) -> Records:
        arrays = self.arrays(chunk, progress)
        velocities = arrays["values"].reshape(-1, 3, SAMPLES)
        notes = (
            "The reference is other tracers in the same flow.",
            "The Reynolds number is far below that of published databases, so the tails are lighter.",
            *self.rounding_notes(arrays),
        )
        if self.components == 3:
            return Records(np.ascontiguousarray(velocities.transpose(0, 2, 1)), notes=notes)
        # Every tracer gives one record before any gives a second, so that a small set is independent.
        turn, particle = np.divmod(np.arange(3 * len(velocities)), len(velocities))
        return Records(velocities[particle, (particle + turn) % 3], groups=particle, notes=notes)

    def summary(self, chunks: Sequence[Chunk], progress: Progress = silent) -> FlowSummary:
        energy, dissipation = np.mean([self.arrays(chunk, progress)["means"] for chunk in chunks], axis=0)
        return FlowSummary(self.viscosity, float(energy), float(dissipation), (self.grid - 1) // 3)


def _stirred(box: Box, random: np.random.Generator) -> np.ndarray:
    """A random field with Kolmogorov's spectrum at ε = 1, from which the steady state is soon reached."""
    noise = box.to_modes(box.backend.put(random.standard_normal((3, *[box.grid] * 3), np.float32)))
    squared = box.k_squared
    modes = box.project(noise * (squared > 0) * (squared + 1e-9) ** (-11 / 12) * 2 ** (-squared / 32))
    return modes * math.sqrt(5 / box.mean_product(modes, modes))
