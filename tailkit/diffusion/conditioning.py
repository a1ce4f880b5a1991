"""The change of variables between records and what the network learns.

Arrays here are records × samples × channels. The plain models only standardise. For the auto model:

    standardise → warp a skewed marginal → take out each record's mean → whiten
    → divide by the record's amplitude → compress the tails

The mean and the amplitude become the record's labels, which are drawn afresh when sampling.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy import fft, ndimage, optimize, special, stats

from tailkit.diffusion.amplitude import SCORES, fit_amplitudes
from tailkit.records import batch_slices

SHORTEST_SERIES = 16
"""Shorter records are points, with no spectrum or amplitude of their own."""
_SAMPLE_VALUES = 2**18
_FITTED_VALUES = 2**24
_SKEWED = 0.2
_SPECTRUM_FLOOR = 1e-4
_LIFTS, _LOUDEST_ENDS = (0, 0.05, 0.07, 0.1, 0.14, 0.2, 0.3, 0.5, 1), 4
_COMPRESSED = np.append(np.arange(0, 6, 0.25), 1e9)
_HEAVY, _LEAST_SLOPE, _FEWEST_BEYOND = 1.2, 0.25, 10


def fitting_rows(values: np.ndarray) -> np.ndarray | slice:
    """The records that the conditioning and the calibration are fitted to: all but those of a huge set."""
    most = max(_FITTED_VALUES // values[0].size, 100)
    return slice(None) if len(values) <= most else np.random.default_rng(0).choice(len(values), most, False)


def _absent() -> np.ndarray:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Conditioning:
    """Every part is an array, so that it can be stored; an empty one is a step left out.

    Attributes:
        offset, scale: for each channel.
        warp: for each channel, the origin and the knee of an asinh. A knee of 0 leaves the channel alone.
        warp_end: for each channel, the warped value furthest from the origin. See `_unwarped`.
        gain: frequencies × channels, the root of the smoothed spectrum.
        least_amplitude: added in quadrature, so that a constant record has an amplitude too.
        log_amplitudes: the amplitude's law, as log quantiles at `SCORES`.
        labels: the training records' log amplitudes, in rising order, each with the record's means.
        magnitudes, spread: the compression takes these magnitudes to `_COMPRESSED`, over `spread`.
    """

    offset: np.ndarray
    scale: np.ndarray
    warp: np.ndarray = field(default_factory=_absent)
    warp_end: np.ndarray = field(default_factory=_absent)
    gain: np.ndarray = field(default_factory=_absent)
    least_amplitude: np.ndarray = field(default_factory=_absent)
    log_amplitudes: np.ndarray = field(default_factory=_absent)
    labels: np.ndarray = field(default_factory=_absent)
    magnitudes: np.ndarray = field(default_factory=_absent)
    spread: np.ndarray = field(default_factory=_absent)

    @classmethod
    def plain(cls, values: np.ndarray) -> Self:
        offset = values.mean(axis=(0, 1), dtype=np.float64)
        extent = np.maximum(values.max(axis=(0, 1)) - offset, offset - values.min(axis=(0, 1)))
        # Dividing first keeps the squares of values near 1e±200 within range.
        squares = sum(
            (((values[rows] - offset) / extent) ** 2).sum(axis=(0, 1)) for rows in batch_slices(values)
        )
        return cls(offset, extent * np.sqrt(squares / values[..., 0].size))

    @classmethod
    def fitted(cls, values: np.ndarray) -> tuple[Self, list[str]]:
        """The auto model's conditioning, and a sentence for each choice."""
        self, choices = cls.plain(values), []
        standard = self.standardise(values)
        warp = np.array([_choose_warp(channel) for channel in np.moveaxis(standard, 2, 0)]).T
        if values.shape[1] >= SHORTEST_SERIES:
            if warp[1].any():
                self = replace(self, warp=warp)
                ends = self._warped(np.array([standard.min(axis=(0, 1)), standard.max(axis=(0, 1))]))
                self = replace(self, warp_end=ends.sum(axis=0))
                choices.append("The values are skewed, so they are modelled on a logarithm-like scale.")
            self, sentences = self._with_series_parts(self._warped(standard))
            choices += sentences
        latent = self.encode(standard)[0]
        if (magnitudes := _compression(latent)).size:
            self = replace(self, magnitudes=magnitudes)
            self = replace(self, spread=self._compressed(latent).std(keepdims=True).ravel())
            choices.append(
                f"Heavy tails are compressed: {np.interp(4, _COMPRESSED, magnitudes):.2g} standard "
                "deviations look like 4 to the network."
            )
        else:
            choices.append("The tails are light enough to need no compression.")
        return self, choices

    def _with_series_parts(self, warped: np.ndarray) -> tuple[Self, list[str]]:
        centred = warped - warped.mean(axis=1, keepdims=True)
        if not centred.any():
            return self, []
        gain = _with_quiet_ends(_smoothed_gain(centred), centred)
        amplitudes = _rms(_filtered(centred, 1 / gain))
        least = 0.05 * np.median(amplitudes[amplitudes > 1e-5 * amplitudes.max()])
        least = least if amplitudes.min() < least / 5 else 1e-3 * amplitudes.min()
        amplitudes = np.hypot(amplitudes, least)
        log_amplitudes, law = fit_amplitudes(amplitudes)
        labels = np.column_stack([np.log(amplitudes), warped.mean(axis=1)])[np.argsort(amplitudes)]
        decades = 2 * np.log10(gain.max() / gain.min())
        return replace(
            self, gain=gain, least_amplitude=np.array([least]), log_amplitudes=log_amplitudes, labels=labels
        ), [
            f"The spectrum is whitened over {decades:.1f} decades of power.",
            f"Each record's amplitude is drawn from {law}.",
        ]

    @property
    def label_count(self) -> int:
        return self.labels.shape[1] if self.labels.size else 0

    @property
    def floors(self) -> np.ndarray:
        """Each channel's origin, and its knee signed towards the long end. Empty with no warp."""
        if not self.warp_end.size:
            return np.empty((0, 2))
        return np.column_stack([self.warp[0], np.copysign(self.warp[1], self.warp_end)])

    def standardise(self, values: np.ndarray) -> np.ndarray:
        return (values - self.offset) / self.scale

    def in_units(self, standard: np.ndarray) -> np.ndarray:
        return standard * self.scale + self.offset

    def encode(self, standard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What the network learns, and the labels."""
        latent, labels = self._warped(standard), np.empty((len(standard), 0))
        if self.gain.size:
            means = latent.mean(axis=1)
            latent = _filtered(latent - means[:, None], 1 / self.gain)
            amplitudes = np.hypot(_rms(latent), self.least_amplitude)
            latent, labels = latent / amplitudes[:, None, None], np.column_stack([np.log(amplitudes), means])
        if self.magnitudes.size:
            latent = self._compressed(latent) / self.spread
        return latent, labels

    def decode(self, latent: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """The inverse of `encode`. Each record gets exactly the amplitude and the mean of its labels."""
        if self.magnitudes.size:
            latent = np.copysign(
                np.interp(np.abs(latent * self.spread), _COMPRESSED, self.magnitudes), latent
            )
        if self.gain.size:
            latent = latent - latent.mean(axis=1, keepdims=True)
            amplitudes = np.sqrt(np.maximum(np.exp(2 * labels[:, 0]) - self.least_amplitude**2, 0))
            latent = latent * (amplitudes / np.maximum(_rms(latent), 1e-30))[:, None, None]
            latent = _filtered(latent, self.gain) + labels[:, None, 1:]
        return self._unwarped(latent)

    def draw_labels(self, count: int, rng: Generator) -> np.ndarray:
        """A new amplitude, and means near those of the training records with about that amplitude."""
        if not self.labels.size:
            return np.empty((count, 0))
        scores, known = rng.standard_normal(count), len(self.labels)
        places = special.ndtr(scores) * known + rng.uniform(-1, 1, count) * np.sqrt(known) / 2
        neighbours = np.minimum(known - np.abs(known - np.abs(places)), known - 1).astype(int)
        means = np.empty((count, self.label_count - 1))
        for channel, seen in enumerate(self.labels[:, 1:].T):
            # Jitter in rank, so that no mean is a copy and their distribution stays as it is.
            ranks = seen.argsort().argsort()[neighbours] + rng.normal(0, np.sqrt(known) / 2, count)
            ranks = known - 1 - np.abs(known - 1 - np.abs(ranks))
            means[:, channel] = np.interp(ranks, np.arange(known), np.sort(seen))
        return np.column_stack([np.interp(scores, SCORES, self.log_amplitudes), means])

    def network_labels(self, labels: np.ndarray) -> np.ndarray:
        """Standardised labels. Past the training range the network is shown the range's end."""
        if not self.labels.size:
            return labels
        within = np.clip(labels, self.labels.min(axis=0), self.labels.max(axis=0))
        return (within - self.labels.mean(axis=0)) / np.maximum(self.labels.std(axis=0), 1e-6)

    def _compressed(self, latent: np.ndarray) -> np.ndarray:
        return np.copysign(np.interp(np.abs(latent), self.magnitudes, _COMPRESSED), latent)

    def _warped(self, standard: np.ndarray) -> np.ndarray:
        if not self.warp.size:
            return standard
        origin, knee = self.warp
        return np.where(knee > 0, np.arcsinh((standard - origin) / np.where(knee > 0, knee, 1)), standard)

    def _unwarped(self, warped: np.ndarray) -> np.ndarray:
        """Past the training range sinh would make a small excess a thousandfold flood. So the curve goes
        on straight at the long end, and levels off at the short one."""
        if not self.warp.size:
            return warped
        origin, knee = self.warp
        if not self.warp_end.size:  # run format 1
            return np.where(knee > 0, origin + knee * np.sinh(warped * (knee > 0)), warped)
        end = self.warp_end * (knee > 0)
        within = np.clip(warped, np.minimum(end, 0), np.maximum(end, 0))
        past = np.where(within == 0, np.tanh(warped), np.cosh(within) * (warped - within))
        return np.where(knee > 0, origin + knee * (np.sinh(within) + past), warped)


def _rms(values: np.ndarray) -> np.ndarray:
    return np.sqrt(np.mean(values**2, axis=(1, 2)))


def _filtered(values: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """The cosine transform does not join a record's end to its start, as Fourier's would."""
    return fft.idct(fft.dct(values, axis=1, norm="ortho") * gain, axis=1, norm="ortho")


def _sample_of(values: np.ndarray) -> np.ndarray:
    flat = values.ravel()
    return flat if flat.size <= _SAMPLE_VALUES else np.random.default_rng(0).choice(flat, _SAMPLE_VALUES)


def _choose_warp(values: np.ndarray) -> tuple[float, float]:
    """The asinh from the short end of the range that best removes the L-skewness, if there is much."""
    sample = _sample_of(values)
    if len(sample) < 100 or not abs(skew := stats.lmoment(sample, 3)) > _SKEWED:
        return 0.0, 0.0
    origin = values.min() if skew > 0 else values.max()
    typical = np.median(np.abs(sample[sample != origin] - origin))
    knees = typical * np.geomspace(1 / 4, 16, 13)
    return origin, min(knees, key=lambda knee: abs(stats.lmoment(np.arcsinh((sample - origin) / knee), 3)))


def _compression(latent: np.ndarray) -> np.ndarray:
    """A convex curve through the magnitudes that are as rare as a Gaussian's at `_COMPRESSED`.

    It goes on straight where the data runs out, and is empty if the tails are no heavier than a Gaussian's.
    """
    rarity = 2 * special.ndtr(-_COMPRESSED)
    known = _COMPRESSED[rarity * latent.size >= _FEWEST_BEYOND]
    if len(known) < 5:
        return _absent()
    seen = np.quantile(np.abs(latent), 1 - rarity[: len(known)])
    if seen[-1] < _HEAVY * known[-1]:
        return _absent()
    slopes = np.maximum(optimize.isotonic_regression(np.diff(seen) / np.diff(known)).x, _LEAST_SLOPE)
    slopes = np.pad(slopes, (0, len(_COMPRESSED) - len(known)), "edge")
    return np.concatenate([[0], np.cumsum(slopes * np.diff(_COMPRESSED))])


def _smoothed_gain(centred: np.ndarray) -> np.ndarray:
    """The root of the records' mean spectrum, smoothed, with each record counting equally."""
    varying = centred[_rms(centred) > 1e-9 * _rms(centred).max()]
    power = np.mean(fft.dct(varying / _rms(varying)[:, None, None], axis=1, norm="ortho") ** 2, axis=0)[1:]
    frequency = np.arange(1, len(power) + 1)
    half_width = np.minimum(frequency - 1, np.maximum(frequency // 12, 100 // len(varying))).astype(int)
    low, high = frequency - 1 - half_width, np.minimum(frequency + half_width, len(power))
    # Summed from the weak end, where a running total from the strong end would swamp the terms.
    above = np.vstack([np.cumsum(power[::-1], axis=0)[::-1], np.zeros(power.shape[1])])
    power = ndimage.uniform_filter1d((above[low] - above[high]) / (high - low)[:, None], 3, axis=0)
    power = np.maximum(power, _SPECTRUM_FLOOR * power.mean())
    # Whitening more steeply than a first difference would turn a smooth record's ends into spikes.
    steepness = np.sin(np.pi * frequency / (2 * len(power) + 2))[:, None] ** 2
    power = np.maximum.accumulate(power * steepness, axis=0) / steepness
    return np.sqrt(np.vstack([power[:1], power]))


def _with_quiet_ends(gain: np.ndarray, centred: np.ndarray) -> np.ndarray:
    """The gain, raised below its peak by the least share of the peak that keeps the records' ends ordinary.

    Waves have no slow power but what leaks from a record's two ends. Whitening that would put a spike at
    each end, and the spikes would be taken for a heavy tail.
    """
    some = centred[_rms(centred) > 0][: _SAMPLE_VALUES // centred[0].size + 30]
    slow = np.arange(len(gain))[:, None] < gain.argmax(axis=0)
    for lift in _LIFTS:
        lifted = np.maximum(gain, slow * lift * gain.max(axis=0))
        white = _filtered(some, 1 / lifted)
        if np.mean((_rms(white[:, [0, 1, -2, -1]]) / _rms(white)) ** 2) <= _LOUDEST_ENDS:
            return lifted
    return gain
