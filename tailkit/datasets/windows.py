import numpy as np

from tailkit.datasets.signal import Signal
from tailkit.datasets.source import Source
from tailkit.records import Records


def cut(signal: Signal, source: Source) -> Records:
    if signal.values.ndim > 1:
        return Records(signal.values[: source.count], signal.name)
    window = source.window or 128
    starts = np.arange(0, len(signal.values) - window + 1, source.stride or window)[: source.count]
    values = signal.values[starts[:, None] + np.arange(window)]
    return Records(values, signal.name, signal.unit, starts=starts, groups=starts // (4 * window))
