"""The built-in data sets: what there is, and each one's training and reference records."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pkgutil import resolve_name

import numpy as np

from tailkit.datasets.simulators.base import Chunk, Role, Simulator, joined
from tailkit.datasets.simulators.entries import SEA_SPACING, TRACER_SPACING, Builtin, Parameters, Size, within
from tailkit.datasets.simulators.entries import Parameter as Parameter
from tailkit.errors import InputError
from tailkit.observables import Observable
from tailkit.paths import ASSETS
from tailkit.progress import Progress, part, silent
from tailkit.records import Records, RecordStream

MAX_SEED = 2**32 - 1
MAX_TRAINING_VALUES = 2**29
"""A training set is held in memory, and this many values take 2 GiB."""
MAX_HELD_REFERENCE_VALUES = 2**26
"""A larger reference is streamed."""

_DRAWN_SIZES = {"quick": Size(2_000, 20_000), "thesis": Size(15_000, 330_000)}


def _ap_index() -> np.ndarray:
    with np.load(ASSETS / "data" / "geomagnetic.npz") as stored:
        return stored["ap"].astype(np.float32)


def _length(default: int) -> Parameter:
    return Parameter("length", "Length", default, "Samples in each record.", (64, 16_384))


def _plane_toy(title: str, description: str, simulator: str, *parameters: Parameter) -> Builtin:
    return Builtin(
        title,
        description,
        observable=Observable("value", 1),
        spacing_unit="coordinates",
        simulator=f"plane.{simulator}",
        parameters=parameters,
        sizes={"quick": Size(2_000, 20_000), "thesis": Size(20_000, 200_000)},
        max_count=1_000_000,
    )


def _extremes(*places: str) -> Parameter:
    return Parameter("extremes", "Extremes", places[0], "Where the most severe points lie.", choices=places)


CATALOGUE: dict[str, Builtin] = {
    "hyperball": Builtin(
        "Hyperball",
        "Random directions with Weibull radii: a record is extreme because it is far from the centre.",
        spacing_unit="coordinates",
        simulator="draws.Hyperball",
        parameters=(
            Parameter("dimension", "Dimension", 2_000, "Coordinates of each point.", (1, 100_000)),
            Parameter(
                "radii",
                "Radii",
                "weibull",
                "The law of the distance from the centre. Gaussian points gather in a thin shell.",
                choices=("weibull", "gaussian"),
            ),
            Parameter("shape", "Weibull shape", 1.5, "Smaller gives a heavier tail of radii.", (0.5, 10.0)),
        ),
        sizes=_DRAWN_SIZES,
        max_count=1_000_000,
    ),
    "mmt": Builtin(
        "MMT waves",
        "Snapshots of |u| in the Majda–McLaughlin–Tabak wave model, whose extremes are local collapses.",
        spacing=2 * np.pi / 8192,
        spacing_unit="rad",
        simulator="mmt.MMT",
        parameters=(
            Parameter(
                "amplitude",
                "Amplitude",
                0.072,
                "Of each of the 30 initial waves. The thesis prints 1; its figures fit 0.072.",
                (0.001, 1.0),
            ),
            Parameter("cutoff", "Cut-off k*", 500, "Waves of higher wavenumber are damped.", (20, 2_000)),
            Parameter("nonlinearity", "Nonlinearity λ", -4.0, "Waves collapse if λ < 0.", (-10.0, 10.0)),
            Parameter("step", "Time step", 0.05, "The longest step; collapses shorten it.", (0.001, 0.1)),
        ),
        sizes={"quick": Size(1_000, 2_600), "thesis": Size(3_755, 57_000)},
        max_count=60_000,
    ),
    "turbulence": Builtin(
        "Lagrangian turbulence",
        "Velocities of tracers in a Navier–Stokes simulation, whose extremes are brief turns in a vortex.",
        unit="uη",
        observable=Observable(tau=10),
        spacing=TRACER_SPACING,
        spacing_unit="τη",
        simulator="turbulence.Turbulence",
        parameters=(
            Parameter(
                "grid",
                "Grid",
                48,
                "Points along each side. A finer grid gives a higher Reynolds number.",
                choices=(16, 24, 32, 48, 64, 96, 128, 192, 256),
            ),
            Parameter(
                "resolution",
                "Resolution kη",
                0.8,
                "The highest wavenumber along an axis times η. Higher is smoother and more viscous.",
                (0.7, 2.0),
            ),
            Parameter("components", "Components", 1, "Of the velocity, in each record.", choices=(1, 3)),
            Parameter("tracers", "Training tracers", 1_000, "Released in each flow.", (10, 16_384)),
            Parameter("reference_tracers", "Reference tracers", 4_000, "Released with them.", (10, 16_384)),
            Parameter("device", "Device", "cpu", "Where the flow is solved.", choices=("cpu", "cuda")),
        ),
        sizes={
            "quick": Size(3_000, 12_000),
            "thesis": Size(15_000, 983_040, {"grid": 96, "tracers": 250, "reference_tracers": 16_384}),
        },
        max_count=250_000,
    ),
    "geomagnetic": Builtin(
        "Geomagnetic ap index",
        "Three-hourly geomagnetic activity measured from 1957 to 2025, on a scale that ends at 400.",
        unit="2 nT",
        observable=Observable(tau=1),
        spacing=3.0,
        spacing_unit="h",
        origin=(
            "GFZ Helmholtz Centre for Geosciences (Matzka et al. 2021, doi:10.1029/2020SW002641), "
            "through CelesTrak (celestrak.org/SpaceData). CC BY 4.0."
        ),
        series=_ap_index,
    ),
    "gaussian": Builtin(
        "Gaussian process",
        "A first-order autoregression of unit variance: the control, with no heavy tail to find.",
        simulator="draws.Autoregression",
        parameters=(
            _length(512),
            Parameter("memory", "Memory", 10.0, "Samples over which correlation falls by e.", (0.1, 1000.0)),
        ),
        sizes=_DRAWN_SIZES,
        max_count=1_000_000,
    ),
    "sea": Builtin(
        "Gaussian sea",
        "The surface of a linear sea with a JONSWAP spectrum, whose rogue waves come by chance alone.",
        unit="m",
        observable=Observable("wave_height"),
        spacing=SEA_SPACING,
        spacing_unit="s",
        simulator="draws.Sea",
        parameters=(
            _length(2_048),
            Parameter("height", "Significant height (m)", 4.0, "Four times the elevation's sd.", (0.1, 20.0)),
            Parameter("period", "Peak period (s)", 10.0, "The period at the spectrum's peak.", (4.0, 20.0)),
            Parameter("peakedness", "Peakedness γ", 3.3, "1 is a fully developed sea.", (1.0, 10.0)),
        ),
        sizes=_DRAWN_SIZES,
        max_count=1_000_000,
    ),
    "disc": _plane_toy(
        "Disc",
        "Uniform points in the unit disc, with the extremes on the rim or in the middle.",
        "Disc",
        _extremes("rim", "middle"),
    ),
    "annulus": _plane_toy(
        "Annulus",
        "Uniform points in a ring, whose inner rim is a boundary close to the centre.",
        "Annulus",
        _extremes("outer", "inner", "middle"),
        Parameter("hole", "Inner radius", 0.5, "The outer radius is 1.", (0.1, 0.9)),
    ),
    "crescent": _plane_toy(
        "Crescent",
        "Uniform points in a shape that is not convex, so that a large δ reaches across its hollow.",
        "Crescent",
        _extremes("outer", "inner", "middle"),
    ),
    "stable": _plane_toy(
        "α-stable cloud",
        "Isotropic stable points of infinite variance: the DLPM paper's test of heavy tails.",
        "StableCloud",
        Parameter("alpha", "Tail index α", 1.7, "Smaller is heavier, and 2 is Gaussian.", (1.0, 2.0)),
        Parameter("scale", "Scale", 0.05, "The scale of each coordinate's stable law.", (0.001, 1000.0)),
    ),
    "grid": _plane_toy(
        "Nine-Gaussian grid",
        "Nine clusters with weights from 1 % to 30 %: the DLPM paper's test of rare modes.",
        "GaussianGrid",
        Parameter("spread", "Spread", 0.05, "Each cluster's sd; the centres are 1 apart.", (0.01, 0.5)),
    ),
}


@dataclass(frozen=True)
class Plan:
    """A checked request for one set."""

    builtin: Builtin
    simulator: Simulator
    chunks: list[Chunk]
    count: int

    def batches(self, progress: Progress = silent) -> Iterator[Records]:
        entry = self.builtin
        for batch in self.simulator.batches(self.chunks, self.count, progress):
            described = replace(
                batch,
                name=entry.title,
                unit=entry.unit,
                spacing=entry.spacing,
                spacing_unit=entry.spacing_unit,
                origin=entry.origin,
            )
            yield from described.batches()

    def records(self, progress: Progress) -> Records:
        slow_share = 0.98 if self.simulator.seconds(self.chunks) else 0.0
        self.simulator.prepare(self.chunks, part(progress, 0, slow_share))
        return joined(self.batches(part(progress, slow_share, 1)), self.count)


def plan(
    name: str,
    role: Role = "training",
    *,
    count: int | None = None,
    seed: int = 0,
    size: str = "quick",
    parameters: Parameters = (),
) -> Plan:
    """Check a request without running it. `count` is the number of training records."""
    if name not in CATALOGUE:
        raise InputError(f"There is no built-in set {name!r}. Choose from {', '.join(CATALOGUE)}.")
    builtin = CATALOGUE[name]
    settings, usual = builtin.settings(size, parameters), builtin.size(size)
    simulator = resolve_name(f"tailkit.datasets.simulators.{builtin.simulator}")(**settings)
    fitting = MAX_TRAINING_VALUES // simulator.width
    if count is None:
        count = min(simulator.usual_count(usual.training), fitting)
    if (count := int(within("count", count, 1, builtin.max_count, whole=True))) > fitting:
        raise InputError(
            f"{count:,} records of {simulator.width:,} values pass the limit of 2 GiB. "
            f"Choose a count of at most {fitting:,}."
        )
    if role == "reference":
        count = simulator.reference_count(usual.reference, count)
    seed = int(within("seed", seed, 0, MAX_SEED, whole=True))
    return Plan(builtin, simulator, simulator.chunks(role, seed, count), count)


def training(
    name: str,
    *,
    count: int | None = None,
    seed: int = 0,
    size: str = "quick",
    parameters: Parameters = (),
    progress: Progress = silent,
) -> Records:
    """A simulated training set. A larger `count` gives the same records, and then more."""
    return plan(name, count=count, seed=seed, size=size, parameters=parameters).records(progress)


def reference(
    name: str,
    *,
    count: int | None = None,
    seed: int = 0,
    size: str = "quick",
    parameters: Parameters = (),
    progress: Progress = silent,
) -> Records | RecordStream:
    """Other records of the same law as `training` gives for these arguments."""
    wanted = plan(name, "reference", count=count, seed=seed, size=size, parameters=parameters)
    simulator = wanted.simulator
    if wanted.count * simulator.width <= MAX_HELD_REFERENCE_VALUES:
        return wanted.records(progress)
    simulator.prepare(wanted.chunks, progress)
    key = [*simulator.key(wanted.chunks[0]), simulator.width, wanted.count]
    return RecordStream(wanted.count, wanted.batches, key)


def estimated_seconds(
    name: str,
    *,
    count: int | None = None,
    seed: int = 0,
    size: str = "quick",
    parameters: Parameters = (),
    role: Role = "training",
) -> float:
    """About how long a set takes to simulate: 0 if it is stored, cached or drawn straight from its law."""
    if name in CATALOGUE and CATALOGUE[name].series is not None:
        return 0.0
    wanted = plan(name, role, count=count, seed=seed, size=size, parameters=parameters)
    return wanted.simulator.seconds(wanted.chunks)
