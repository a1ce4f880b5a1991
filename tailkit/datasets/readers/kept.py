"""Signals in the disk cache, for commands that parse the same table again and again."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import xxhash

from tailkit import cache
from tailkit.datasets.signal import Clock, Signal
from tailkit.datasets.source import Source

MAX_BYTES = 2**29
"""Storing the signal of a larger file would cost too much memory."""


def kept(source: Source, read: Callable[[], Signal]) -> Signal:
    """What `read` gives. The readers' own code is in the key, so an upgrade leaves no stale entry."""
    files = [Path(source.name), *sorted(Path(__file__).parent.glob("*.py"))]
    options = replace(source, window=None, stride=None, fold=0, folds=5, seed=0).to_json()
    stored = cache.cached(["signal", options, *map(_digest, files)], lambda: _packed(read()))
    name, unit, notes, clock = json.loads(stored["words"].item())
    clock = Clock(stored["times"], *clock) if clock else None
    return Signal(stored["values"], name, unit, clock, stored.get("labels"), tuple(notes))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def _packed(signal: Signal) -> cache.Arrays:
    clock = signal.clock
    words = [signal.name, signal.unit, signal.notes, clock and [clock.name, clock.unit, bool(clock.dated)]]
    arrays = {"values": signal.values, "times": clock.times if clock else None, "labels": signal.labels}
    return {"words": np.array(json.dumps(words))} | {
        name: array for name, array in arrays.items() if array is not None
    }
