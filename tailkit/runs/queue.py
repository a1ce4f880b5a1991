"""Background workers take turns, first in, first out. No process runs the queue: each holds a ticket."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tailkit.paths import home
from tailkit.runs.status import is_held, lock_at


@contextmanager
def turn(waiting: Callable[[int], None]) -> Iterator[None]:
    """Wait until all earlier tickets are given up. `waiting` gets their number, and may raise to leave."""
    folder = home("queue")
    with lock_at(folder / "desk"):
        ahead = _held(list(folder.glob("*.ticket")))
        for stale in set(folder.glob("*.ticket")) - set(ahead):
            stale.unlink(missing_ok=True)
        ticket = lock_at(folder / f"{time.time_ns()}.ticket")
        ticket.acquire()
    try:
        while ahead := _held(ahead):
            waiting(len(ahead))
            time.sleep(0.2)
        yield
    finally:
        ticket.release()


def _held(tickets: list[Path]) -> list[Path]:
    return [ticket for ticket in tickets if is_held(ticket)]
