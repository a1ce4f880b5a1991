"""What is measured on a record, how severe a record is, and which records are extreme."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from tailkit.errors import InputError

OBSERVABLES = {
    "increment": "Increment Δτ",
    "value": "Value",
    "log_return": "Log return",
    "wave_height": "Wave height H/Hs",
}
PIECE_VALUES = 2**16
"""So many values fit in the processor's cache, which makes a chain of array steps quick."""
ROGUE = 2
"""A rogue wave is more than this many times the significant height."""
_FEWEST_WAVES = 100


@dataclass(frozen=True)
class Observable:
    """One of `OBSERVABLES`. The lag `tau`, in samples, matters to increments and log returns."""

    kind: str = "increment"
    tau: int = 5

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", self.kind.lower().replace("-", "_").replace(" ", "_"))
        if self.kind not in OBSERVABLES:
            raise InputError(f"Unknown observable {self.kind!r}. Choose from {', '.join(OBSERVABLES)}.")
        if not isinstance(self.tau, Integral) or self.tau < 1:
            raise InputError(f"τ must be a whole number of samples, at least 1, not {self.tau}.")
        object.__setattr__(self, "tau", int(self.tau))

    @property
    def lagged(self) -> bool:
        return self.kind in ("increment", "log_return")

    @property
    def symbol(self) -> str:
        return {"increment": "Δτ", "value": "x", "log_return": "Δτ ln x", "wave_height": "H/Hs"}[self.kind]

    @property
    def magnitude_symbol(self) -> str:
        return {"value": "|x − median|", "wave_height": "H/Hs"}.get(self.kind, f"|{self.symbol}|")

    def unit(self, data_unit: str) -> str:
        return data_unit if self.kind in ("increment", "value") else ""

    def require_length(self, length: int) -> None:
        if self.lagged and self.tau >= length:
            remedy = f"Choose τ of at most {length - 1}" if length > 1 else 'Use the observable "value"'
            raise InputError(f"τ = {self.tau} does not fit in records of length {length}. {remedy}.")

    def of(self, values: np.ndarray) -> np.ndarray:
        """The signed observable in float64: records × positions (× channels).

        A wave's height stands at the wave's first sample, and every other position is NaN.
        """
        self.require_length(values.shape[1])
        if self.kind == "value":
            return values.astype(np.float64)
        if self.kind == "wave_height":
            return _wave_heights(values)
        if self.kind == "log_return":
            if (lowest := values.min()) <= 0:
                raise InputError(
                    f"Log returns need positive values, and the data holds {lowest:g}. "
                    "Use increments, or mark that value as missing."
                )
            values = np.log(values, dtype=np.float64)
        return np.subtract(values[:, self.tau :], values[:, : -self.tau], dtype=np.float64)

    def centre(self, values: np.ndarray) -> float:
        """Where magnitudes are measured from: the median for values, whose zero is arbitrary, else 0."""
        return float(np.median(values)) if self.kind == "value" else 0.0

    def severity(self, values: np.ndarray) -> np.ndarray:
        """Each record's largest magnitude: max|Δτ| for increments, and 0 for a record with no wave."""
        centre = self.centre(values)
        severity = np.empty(len(values))
        step = max(1, PIECE_VALUES // values[0].size)
        for start in range(0, len(values), step):
            observed = self.of(piece := values[start : start + step]).reshape(len(piece), -1)
            severity[start : start + step] = np.fmax(
                np.fmax.reduce(observed, axis=1) - centre, centre - np.fmin.reduce(observed, axis=1)
            )
        return np.where(np.isnan(severity), 0.0, severity)


def extreme_cutoff(severity: np.ndarray, deviations: float = 2.0) -> float:
    """The thesis's rule: a record is extreme if its severity is above mean + 2 sd."""
    return float(severity.mean() + deviations * severity.std())


def few_waves_note(waves_per_record: float) -> str:
    """Why records this short hide rogue waves, or "" if they are long enough."""
    if waves_per_record >= _FEWEST_WAVES:
        return ""
    return (
        f"A record holds fewer than {_FEWEST_WAVES} waves, so a high one raises its own Hs, "
        "and H/Hs reads low. For rogue waves, use longer records."
    )


def _wave_heights(values: np.ndarray) -> np.ndarray:
    """Crest-to-trough heights between zero up-crossings, over the record's Hs = 4 sd."""
    if values.ndim == 3:
        return np.stack([_wave_heights(channel) for channel in np.moveaxis(values, 2, 0)], axis=2)
    elevation = values - values.mean(axis=1, keepdims=True, dtype=np.float64)
    record, before = np.nonzero((elevation[:, :-1] < 0) & (elevation[:, 1:] >= 0))
    heights = np.full(elevation.shape, np.nan)
    if len(record) > 1:
        flat, first = elevation.ravel(), record * elevation.shape[1] + before + 1
        ranges = (np.maximum.reduceat(flat, first) - np.minimum.reduceat(flat, first))[:-1]
        whole = record[:-1] == record[1:]
        significant = 4 * elevation.std(axis=1)
        heights.flat[first[:-1][whole]] = ranges[whole] / significant[record[:-1][whole]]
    return heights
