"""Opening a file in another process first, since a few damaged bytes can crash a compiled reader."""

import subprocess
import sys
from pathlib import Path

from tailkit import cache
from tailkit.errors import InputError

_SECONDS = 300


def require_survivable(path: Path) -> None:
    """A file that has passed is remembered until it changes, also under a new name."""

    def attempt() -> cache.Arrays:
        try:
            subprocess.run(
                [sys.executable, "-m", __package__, str(path)],
                cwd=Path(__file__).parents[3],  # where a checkout that was never installed is found
                capture_output=True,
                check=True,
                timeout=_SECONDS,
            )
        except subprocess.SubprocessError as error:
            raise InputError(
                f"{path.name} is damaged: it crashed or stalled its reader. Save it again."
            ) from error
        return {}

    file = path.stat()
    cache.cached(["trial", file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns], attempt)
