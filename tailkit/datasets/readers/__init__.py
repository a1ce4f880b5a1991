import numpy as np

from tailkit.datasets.signal import Signal
from tailkit.datasets.source import Source
from tailkit.errors import InputError
from tailkit.progress import Progress


def read(source: Source, progress: Progress) -> Signal:
    import pandas as pd

    try:
        if source.name.endswith(".npy"):
            return Signal(np.load(source.name), source.label)
        table = pd.read_csv(source.name)
    except (OSError, ValueError) as error:
        raise InputError(str(error)) from error
    return Signal(table[source.column or table.columns[-1]].to_numpy(float), source.label)
