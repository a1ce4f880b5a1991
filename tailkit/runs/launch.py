"""Starting a worker that outlives the process that asked for it."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock

import tailkit
from tailkit.errors import InputError
from tailkit.paths import home

LOG = "log.txt"


def desk() -> BaseFileLock:
    """Held while a job is started, so that jobs join the queue in order and none starts twice."""
    return _reentrant_lock(home("queue") / "launch")


@cache
def _reentrant_lock(path: Path) -> BaseFileLock:
    return FileLock(path, fallback_to_soft=False)


def start_worker(folder: Path, has_begun: Callable[[], bool]) -> None:
    """Return once the worker has its place in the queue, or is done already."""
    windows = sys.platform == "win32"
    with (folder / LOG).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "tailkit.runs.worker", folder],
            # A checkout that was never installed is found through the working folder.
            cwd=Path(tailkit.__file__).parents[1],
            env={**os.environ, "TAILKIT_HOME": str(home("runs").parent)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=not windows,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    threading.Thread(target=process.wait, daemon=True).start()
    while process.returncode is None and not has_begun():
        time.sleep(0.02)
    if process.returncode:
        raise InputError(f"The run's process could not start. {folder / LOG} says why.")
