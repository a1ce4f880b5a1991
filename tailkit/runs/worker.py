"""The process that works on a run: its lock, its status, cancelling, and what a failure is called.

`python -m tailkit.runs.worker FOLDER` is the background worker.
"""

import errno
import os
import sys
import threading
import time
import traceback
from contextlib import nullcontext, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from filelock import Timeout

from tailkit.errors import InputError, TrainingError
from tailkit.progress import Progress, silent
from tailkit.ranks import rank
from tailkit.runs import jobs, queue, storage
from tailkit.runs.launch import LOG
from tailkit.runs.run import CANCEL, LOCK, STATUS, Run
from tailkit.runs.status import Status, lock_at

_STATUS_SECONDS = 0.5
_GRACE_SECONDS = 1.0
_RESERVE = "reserve"
"""A file that is given up when the disk is full, to make room for saying so."""


class Cancelled(TrainingError):
    pass


class _Reporter:
    """Publishes the run's status, and raises `Cancelled` into the work when asked to stop."""

    def __init__(self, run: Run, progress: Progress) -> None:
        self.folder, self.progress = run.folder, progress
        self.status, self.written = Status("queued"), 0.0
        self.stage_start = (0.0, 0.0)
        self.writing = threading.Lock()

    def __call__(self, fraction: float, activity: str) -> None:
        self._stop_if_cancelled()
        now, changed = time.monotonic(), activity != self.status.activity
        if fraction < self.status.fraction or self.status.state != "running" or not self.status.fraction:
            self.stage_start = (now, fraction)
        if changed or now - self.written > _STATUS_SECONDS:
            seconds, gained = now - self.stage_start[0], fraction - self.stage_start[1]
            left = seconds / gained * (1 - fraction) if seconds > 1 and gained > 0 else None
            self.publish(Status("running", activity, fraction, left))
        self.progress(fraction, activity)

    def waiting(self, ahead: int) -> None:
        self._stop_if_cancelled()
        if (
            status := Status("queued", f"Waiting behind {ahead} other job{'s' * (ahead > 1)}")
        ) != self.status:
            self.publish(status)

    def end(self, state: str, activity: str = "") -> None:
        (self.folder / _RESERVE).unlink(missing_ok=True)
        self.publish(Status(state, activity, 1.0 if state == "finished" else self.status.fraction))
        (self.folder / CANCEL).unlink(missing_ok=True)

    def publish(self, status: Status) -> None:
        with self.writing:
            storage.write_json(self.folder / STATUS, asdict(status), durable=not status.active)
            if (status.state, status.activity) != (self.status.state, self.status.activity):
                self.log(f"{status.state} {status.activity}")
            self.status, self.written = status, time.monotonic()

    def log(self, text: str) -> None:
        with suppress(OSError), (self.folder / LOG).open("a", encoding="utf-8") as log:
            print(f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} {text}".rstrip(), file=log)

    def exit_when_cancelled(self) -> None:
        """For work that is too busy to notice: a large network's step, or the import of torch."""
        while not (self.folder / CANCEL).exists():
            time.sleep(0.1)
        time.sleep(_GRACE_SECONDS)
        if self.status.active:
            self.end("cancelled")
            os._exit(0)

    def _stop_if_cancelled(self) -> None:
        if (self.folder / CANCEL).exists():
            raise Cancelled("The run was cancelled.")


def work(run: Run, progress: Progress, background: bool) -> None:
    """Bring the run to the budget and the sample count that its description names."""
    if rank():
        return jobs.carry_out(run, silent, previews=False)
    lock, reporter = lock_at(run.folder / LOCK), _Reporter(run, progress)
    try:
        lock.acquire(timeout=2)  # a page that looks at the run holds the lock for an instant
    except Timeout:
        raise InputError(f"The run {run.name!r} is already being worked on.") from None
    try:
        if background:
            threading.Thread(target=reporter.exit_when_cancelled, daemon=True).start()
        else:
            (run.folder / CANCEL).unlink(missing_ok=True)
        (run.folder / _RESERVE).write_bytes(os.urandom(2**16))
        with queue.turn(reporter.waiting) if background else nullcontext():
            reporter(0, "Starting")
            jobs.carry_out(run, reporter, previews=background)
        reporter.end("finished")
    except Cancelled, KeyboardInterrupt:
        reporter.end("cancelled")
        raise
    except Exception as error:
        reporter.end("failed", cause := _cause(error))
        reporter.log(traceback.format_exc())
        if isinstance(error, InputError):
            raise
        raise TrainingError(cause) from error
    finally:
        lock.release()


def _cause(error: Exception) -> str:
    if isinstance(error, InputError | TrainingError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space, then resume the run."
    # torch reports a failed allocation on the CPU as a plain RuntimeError.
    if isinstance(error, MemoryError) or any(
        sign in str(error) for sign in ("allocate memory", "out of memory")
    ):
        return (
            "There is not enough memory. Close other programs and resume, or use a smaller batch or network."
        )
    return f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    with suppress(InputError, TrainingError):  # the run's status names the cause
        work(Run(Path(sys.argv[1])), silent, background=True)
