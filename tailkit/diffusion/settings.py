"""What a user can choose about a model. Importing this module does not load torch."""

import math
import re
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from tailkit.errors import InputError

GAUSSIAN_SAMPLERS = ("ddpm", "ddpm-large", "ddim", "heun", "multistep")
STABLE_SAMPLERS = ("dlpm", "dlim", "lim", "lim-ode")
SAMPLING_STEPS = {"multistep": 10, "heun": 18, "ddim": 25, "dlim": 25, "lim-ode": 25}
"""The default for each deterministic sampler. The stochastic ones take 100."""
NETWORKS = ("small", "thesis")
MOST_LEVELS = 100_000


@dataclass(frozen=True)
class Method:
    """A model's name stands for a noise law, a loss and a default sampler."""

    description: str
    noise: str
    loss: str
    sampler: str

    @property
    def samplers(self) -> tuple[str, ...]:
        return {"gaussian": GAUSSIAN_SAMPLERS, "stable": STABLE_SAMPLERS, "student": ("heun",)}[self.noise]


METHODS = {
    "auto": Method("Diffusion with its conditioning fitted to your data", "gaussian", "edm", "multistep"),
    "ddpm": Method("Gaussian noise, as published", "gaussian", "squared", "ddpm"),
    "dlpm": Method("Heavy-tailed α-stable noise, as published", "stable", "root", "dlpm"),
    "dlpm5": Method("DLPM with a median-of-means loss, at 25 times the work", "stable", "median", "dlpm"),
    "lim": Method("α-stable noise in continuous time", "stable", "lim", "lim"),
    "student": Method("Student-t noise (t-EDM)", "student", "edm", "heun"),
    "ddim": Method("DDPM with its deterministic sampler", "gaussian", "squared", "ddim"),
    "dlim": Method("DLPM with its deterministic sampler", "stable", "root", "dlim"),
    "lim-ode": Method("LIM with its deterministic sampler", "stable", "lim", "lim-ode"),
}

_THESIS = {"model": "ddpm", "network": "thesis", "sampler": "ddpm-large", "learning_rate": 1e-4}
PRESETS: dict[str, dict[str, Any]] = {
    f"thesis-{name}": _THESIS
    | {"schedule": curve, "levels": levels, "sampling_steps": levels, "batch": batch}
    for name, curve, levels, batch in [
        ("hyperball", "tanh2,0.33", 3000, 32),
        ("mmt", "tanh6,1", 800, 32),
        ("turbulence", "tanh6,1", 800, 256),
    ]
}

# name: (kind, lowest, highest, whether the lowest itself is allowed)
_RANGES: dict[str, tuple[type, float, float, bool]] = {
    "minutes": (Real, 0, 1e6, False),
    "steps": (Integral, 1, 1e9, True),
    "seed": (Integral, 0, 2**63 - 1, True),
    "alpha": (Real, 1, 2, False),
    "nu": (Real, 2, 1e6, False),
    "levels": (Integral, 2, MOST_LEVELS, True),
    "clip": (Real, 0, 1e30, False),
    "batch": (Integral, 1, 65_536, True),
    "learning_rate": (Real, 0, 1e30, False),
    "image_width": (Integral, 2, 4096, True),
    "sampling_steps": (Integral, 1, MOST_LEVELS, True),
    "eta": (Real, 0, 1, True),
}


@dataclass(frozen=True)
class Settings:
    """How to train and sample. None leaves a choice to tailkit.

    Attributes:
        model: one of `METHODS`.
        minutes, steps: the budget. With `steps`, the clock is ignored and the run repeats exactly.
        alpha, isotropic: the stable noise's tail index, and whether a record shares one random variance.
        nu: the degrees of freedom of Student-t noise.
        schedule: "cosine", "linear", "tanh a,b" or "exploding", on `levels` noise levels.
        clip: an upper limit on the stable noise's random variance. It shortens the tails.
        network: one of `NETWORKS`.
        image_width: treat each record as an image with rows of this many pixels.
        sampler, sampling_steps, eta: these may change after training.
    """

    model: str = "auto"
    minutes: float = 2.0
    steps: int | None = None
    seed: int = 0
    alpha: float = 1.7
    isotropic: bool = True
    nu: float = 10.0
    schedule: str = "cosine"
    levels: int = 1000
    clip: float | None = None
    network: str = "small"
    batch: int | None = None
    learning_rate: float | None = None
    image_width: int | None = None
    sampler: str | None = None
    sampling_steps: int | None = None
    eta: float = 0.0

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, str):
                object.__setattr__(self, field.name, value.lower().replace(" ", ""))
            if field.name in _RANGES and not (value is None and field.default is None):
                object.__setattr__(self, field.name, checked(field.name, value, *_RANGES[field.name]))
        _require_choice("model", self.model, tuple(METHODS))
        _require_choice("network", self.network, NETWORKS)
        _require_choice(f"sampler for {self.model}", self.sampler_name, self.method.samplers)
        if self.schedule not in ("cosine", "linear", "exploding"):
            tanh_parameters(self.schedule)
        if self.schedule == "linear" and self.levels <= 20:
            raise InputError(f"The linear schedule needs more than 20 levels, not {self.levels}.")

    @classmethod
    def of(cls, preset: str | None = None, **choices: Any) -> Self:
        """A preset, or the defaults, with every choice that is not None put in."""
        for name in choices:
            _require_choice("setting", name, tuple(field.name for field in fields(cls)))
        if preset is not None:
            _require_choice("preset", preset, tuple(PRESETS))
        return cls(**PRESETS.get(preset or "", {}) | _given(choices))

    def for_sampling(
        self, sampler: str | None = None, steps: int | None = None, eta: float | None = None
    ) -> Self:
        return replace(self, **_given({"sampler": sampler, "sampling_steps": steps, "eta": eta}))

    def for_data(self, data: object) -> Self:
        """With the width of the data's images, if it is a set of images and no other width is chosen."""
        return replace(self, image_width=self.image_width or getattr(data, "image_width", None))

    @property
    def method(self) -> Method:
        return METHODS[self.model]

    @property
    def sampler_name(self) -> str:
        return self.sampler or self.method.sampler

    @property
    def sampler_steps(self) -> int:
        return self.sampling_steps or SAMPLING_STEPS.get(self.sampler_name, 100)


def tanh_parameters(curve: str) -> tuple[float, float]:
    """a and b of the schedule "tanh a,b"."""
    match = re.fullmatch(r"tanh ?(\d+\.?\d*),(\d+\.?\d*)", str(curve))
    if not match or not 0 < float(match[1]) + float(match[2]) <= 20:
        raise InputError(
            f"Unknown schedule {curve!r}. Choose cosine, linear, exploding, or tanh a,b with 0 < a + b ≤ 20."
        )
    return float(match[1]), float(match[2])


def checked(name: str, value: Any, kind: type, lowest: float, highest: float, closed: bool = True) -> Any:
    """`value` as a plain int or float, if it is of this kind and within these limits."""
    right_kind = isinstance(value, kind)
    if not (right_kind and lowest <= value <= highest and (closed or value > lowest)):
        number = "a whole number" if kind is Integral else "a number"
        start = f"from {lowest:g} to" if closed else f"above {lowest:g} and at most"
        end = f"{int(highest):,}" if math.log10(highest) < 20 else f"{highest:g}"
        raise InputError(f"{name} must be {number} {start} {end}, not {value!r}.")
    return int(value) if kind is Integral else float(value)


def _require_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {what}: {value!r}. Choose from {', '.join(choices)}.")


def _given(choices: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in choices.items() if value is not None}
