"""The losses: from the error ε̂ − ε, as examples × draws × coordinates, to one value an example."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

_GROUPS = 5


@dataclass(frozen=True)
class Loss:
    """`of` takes the error, each example's σ̄/γ̄, and α. Each example is noised `draws` times."""

    of: Callable[[Tensor, Tensor, float], Tensor]
    draws: int = 1


def _squared(error: Tensor, ratio: Tensor, alpha: float) -> Tensor:
    return error.square().mean(dim=(1, 2))


def _edm(error: Tensor, ratio: Tensor, alpha: float) -> Tensor:
    """Weighted so that an untrained network scores the same at every level (Karras et al. 2022)."""
    return _squared(error, ratio, alpha) * (1 + ratio**2)


def _norms(error: Tensor) -> Tensor:
    """The root keeps the mean finite for α > 1, and the constant keeps the gradient finite at zero."""
    return torch.sqrt(error.square().mean(dim=2) + 1e-12)


def _root(error: Tensor, ratio: Tensor, alpha: float) -> Tensor:
    return _norms(error).mean(dim=1)


def _median_of_means(error: Tensor, ratio: Tensor, alpha: float) -> Tensor:
    return _norms(error).unflatten(1, (_GROUPS, -1)).mean(dim=2).median(dim=1).values


def _lim(error: Tensor, ratio: Tensor, alpha: float) -> Tensor:
    """LIM fits −ε/α with the smooth L1 loss."""
    return functional.smooth_l1_loss(error / alpha, torch.zeros_like(error), reduction="none").mean(
        dim=(1, 2)
    )


LOSSES = {
    "squared": Loss(_squared),
    "edm": Loss(_edm),
    "root": Loss(_root),
    "median": Loss(_median_of_means, draws=_GROUPS**2),
    "lim": Loss(_lim),
}
