"""Results that outlive a page's rerun."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any


class Shelf:
    """The `most` results last used, shared by all tabs.

    Streamlit's own caches would replay any progress bar that the work had drawn.
    """

    def __init__(self, most: int) -> None:
        self._slot: Callable[[Hashable], list[Any]] = lru_cache(most)(lambda key: [])

    def get[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        if not (slot := self._slot(key)):
            slot.append(compute())
        return slot[0]
