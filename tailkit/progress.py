"""How slow work reports on itself without knowing who listens."""

from collections.abc import Callable

type Progress = Callable[[float, str], None]
"""Called with the fraction done and what is being done. Raising from it cancels the work."""


def silent(fraction: float, activity: str) -> None:
    """Listen to nothing."""


def part(progress: Progress, start: float, stop: float) -> Progress:
    """The callback for one stage, which fills the stretch from `start` to `stop` of the whole."""
    return lambda fraction, activity: progress(start + fraction * (stop - start), activity)
