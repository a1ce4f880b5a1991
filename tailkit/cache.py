"""The disk cache of expensive results. It holds arrays only and is safe to delete."""

import io
import json
import logging
import shutil
import sqlite3
import weakref
import zipfile
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import diskcache
import numpy as np
import xxhash

from tailkit.paths import home

SIZE_LIMIT = 16 * 2**30

type Arrays = Mapping[str, np.ndarray]

_log = logging.getLogger(__name__)
_CACHE_FAULTS = (OSError, EOFError, ValueError, sqlite3.Error, zipfile.BadZipFile, diskcache.Timeout)


class _BytesOnlyDisk(diskcache.Disk):
    """diskcache unpickles any row marked as a pickle, so a planted row could run code."""

    def get(self, key: Any, raw: bool) -> Any:
        if not raw:
            raise ValueError("the cache holds a pickled key")
        return super().get(key, raw)

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode == diskcache.core.MODE_PICKLE:
            raise ValueError("the cache holds a pickled value")
        return super().fetch(mode, filename, value, read)


def _open() -> diskcache.Cache:
    """The cache, set up again only if its folder has been deleted or changed meanwhile."""
    index = home("cache") / diskcache.core.DBNAME
    index.touch()
    return _set_up(index, index.stat().st_ino, SIZE_LIMIT)


@lru_cache(maxsize=1)
def _set_up(index: Path, inode: int, size_limit: int) -> diskcache.Cache:
    cache = diskcache.Cache(
        index.parent,
        disk=_BytesOnlyDisk,
        size_limit=size_limit,
        eviction_policy="least-recently-used",
        cull_limit=2,  # the default of 10 can evict the entry just stored
    )
    # Closing SQLite's last connection waits for the disk, which would be most of a lookup's time.
    idle = sqlite3.connect(index, check_same_thread=False)
    weakref.finalize(cache, idle.close)
    idle.execute("PRAGMA schema_version").fetchall()
    return cache


def fingerprint(array: np.ndarray) -> str:
    """A digest of an array's type, shape and content."""
    digest = xxhash.xxh3_128(f"{array.dtype.str}{array.shape}".encode())
    digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def cached(key: list[Any], compute: Callable[[], Arrays]) -> Arrays:
    """The arrays stored under `key`, computed and stored first if they are absent or damaged.

    The key is JSON: the algorithm's name and version, its settings, and its input's fingerprint.
    """
    name = json.dumps(key, sort_keys=True)
    try:
        with _open() as cache:
            stored = cache.get(name)
        if isinstance(stored, bytes):
            return dict(np.load(io.BytesIO(stored), allow_pickle=False))
    except _CACHE_FAULTS as fault:
        _log.warning("Recomputing a cache entry that cannot be read: %s", fault)

    arrays = compute()
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    try:
        with _open() as cache:
            cache.set(name, packed.getvalue())
    except _CACHE_FAULTS as fault:
        _log.warning("A result could not be cached: %s", fault)
    return arrays


def contains(key: list[Any]) -> bool:
    """Whether `cached` would probably answer at once. Another process may evict the entry meanwhile."""
    try:
        with _open() as cache:
            return json.dumps(key, sort_keys=True) in cache
    except _CACHE_FAULTS:
        return False


def size() -> int:
    """Bytes on disk."""
    return sum(file.stat().st_size for file in home("cache").rglob("*") if file.is_file())


def clear() -> None:
    """Remove every entry. Runs are kept elsewhere and stay."""
    _set_up.cache_clear()
    shutil.rmtree(home("cache"), ignore_errors=True)  # Windows keeps an index that another process has open
