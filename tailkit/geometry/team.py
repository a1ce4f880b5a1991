"""The processes that share a sweep's blocks of rows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from tailkit.ranks import world_size


@dataclass(frozen=True)
class Team:
    """Process `rank` of `size`. `combine(array, "SUM" | "MIN" | "MAX")` reduces in place across them."""

    rank: int = 0
    size: int = 1
    combine: Callable[[np.ndarray, str], None] = lambda array, operation: None

    def share[T](self, work: list[T]) -> list[T]:
        return work[self.rank :: self.size]

    def any(self, mine: bool) -> bool:
        votes = np.array([int(mine)])
        self.combine(votes, "MAX")
        return bool(votes[0])

    def agree(self, values: np.ndarray) -> np.ndarray:
        """The same values everywhere, although two machines may round them differently."""
        self.combine(values, "MAX")
        return values


ALONE = Team()


@contextmanager
def launched_team() -> Iterator[Team]:
    """The processes that `torchrun` started, or this one alone."""
    if world_size() == 1:
        yield ALONE
        return
    import torch
    from torch import distributed

    def combine(array: np.ndarray, operation: str) -> None:
        distributed.all_reduce(torch.from_numpy(array), getattr(distributed.ReduceOp, operation))

    distributed.init_process_group("gloo")
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size(), combine)
    finally:
        distributed.destroy_process_group()
