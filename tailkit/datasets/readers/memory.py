import numpy as np

from tailkit.datasets.signal import Signal


def read(data, source):
    return Signal(np.array(data), "data")
