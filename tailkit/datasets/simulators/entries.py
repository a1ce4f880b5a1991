"""What the catalogue says about a built-in set, and the limits on what may be asked of it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from tailkit.errors import InputError
from tailkit.observables import Observable

SEA_SPACING = 0.5
"""Seconds between samples of the sea."""
TRACER_SPACING = 0.1
"""Kolmogorov times between samples of a tracer's velocity."""

type Value = int | float | str
type Parameters = Mapping[str, Value] | Iterable[tuple[str, Value]]


@dataclass(frozen=True)
class Parameter:
    """A setting of a simulator: one of `choices`, or a number of the default's type within `limits`."""

    name: str
    label: str
    default: Value
    help: str
    limits: tuple[float, float] | None = None
    choices: tuple[Value, ...] = ()

    def checked(self, given: Value) -> Value:
        """The value in its own type. Text is accepted, as it comes from a link or a command line."""
        if self.limits is None:
            for choice in self.choices:
                if given in (choice, str(choice)):
                    return choice
            raise InputError(
                f"{self.name} must be one of {', '.join(map(str, self.choices))}, not {given!r}."
            )
        return within(self.name, given, *self.limits, whole=isinstance(self.default, int))


def within(name: str, given: object, low: float, high: float, *, whole: bool) -> int | float:
    """`given` as a number from `low` to `high`."""
    try:
        number = float(given) if isinstance(given, Real | str) else np.nan
    except ValueError, OverflowError:
        number = np.nan
    if not low <= number <= high or (whole and not number.is_integer()):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} from {low:,} to {high:,}, not {given!r}.")
    return int(number) if whole else number


@dataclass(frozen=True)
class Size:
    """How many records each set has, and the parameters whose default is different at this size."""

    training: int
    reference: int
    parameters: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Builtin:
    """An entry of the catalogue. It is either simulated or measured.

    Attributes:
        simulator: "module.Class" under `tailkit.datasets.simulators`, whose fields are the parameters.
        sizes: "quick" and "thesis", for a simulated set.
        max_count: the most training records that may be asked for.
        series: for a measured set, reads its one long series, which is cut into records as a file's is.
    """

    title: str
    description: str
    unit: str = ""
    observable: Observable = Observable()  # noqa: RUF009 (it is frozen)
    spacing: float = 1.0
    spacing_unit: str = "samples"
    origin: str = "Simulated by tailkit."
    simulator: str = ""
    parameters: tuple[Parameter, ...] = ()
    sizes: Mapping[str, Size] = field(default_factory=dict)
    max_count: int = 0
    series: Callable[[], np.ndarray] | None = None

    def size(self, name: str) -> Size:
        if self.series is not None:
            raise InputError(f"{self.title} is measured, not simulated: it has no size, count or parameters.")
        if name not in self.sizes:
            raise InputError(f"The size must be one of {', '.join(self.sizes)}, not {name!r}.")
        return self.sizes[name]

    def settings(self, size: str = "quick", parameters: Parameters = ()) -> dict[str, Value]:
        """Every parameter's value, checked against its limits."""
        given = {**self.size(size).parameters, **dict(parameters)}
        known = [parameter.name for parameter in self.parameters]
        if unknown := [name for name in given if name not in known]:
            raise InputError(
                f"{self.title} has no parameter {unknown[0]!r}. It has {', '.join(known) or 'none'}."
            )
        return {each.name: each.checked(given.get(each.name, each.default)) for each in self.parameters}
