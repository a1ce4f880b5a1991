"""What a run is doing."""

from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

ACTIVE = ("queued", "running")


@dataclass(frozen=True)
class Status:
    """`state` is queued, running, finished, failed, cancelled or interrupted.

    `fraction` and `seconds_left` are those of the present stage. A failed run's `activity` names the cause.
    """

    state: str
    activity: str = ""
    fraction: float = 0.0
    seconds_left: float | None = None

    @property
    def active(self) -> bool:
        return self.state in ACTIVE


def lock_at(path: Path) -> BaseFileLock:
    """A lock that the system frees when its holder dies, however it dies."""
    return FileLock(path, fallback_to_soft=False, thread_local=False)


def is_held(path: Path) -> bool:
    if not path.exists():
        return False
    try:
        with lock_at(path).acquire(timeout=0):
            return False
    except Timeout:
        return True
