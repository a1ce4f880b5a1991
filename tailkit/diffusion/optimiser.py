"""Adam through torch's functional form. Its optimiser classes import the compiler, which takes seconds."""

import copy

import torch
from torch import nn
from torch.optim.adam import adam


class Adam(nn.Module):
    """The two moments are copies of the network, so that they are stored under its parameters' names."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.mean, self.square = (copy.deepcopy(network).requires_grad_(False) for _ in range(2))
        for moment in self.parameters():
            moment.zero_()
        self.weights = list(network.parameters())
        self.moments = list(self.mean.parameters()), list(self.square.parameters())

    @torch.no_grad()
    def step(self, number: int, rate: float) -> None:
        """Take the step with this number, counted from 1."""
        taken = torch.full((len(self.weights),), number - 1.0, device=self.weights[0].device)
        gradients = [weight.grad for weight in self.weights if weight.grad is not None]
        adam(
            list(self.weights),
            gradients,
            list(self.moments[0]),
            list(self.moments[1]),
            [],
            list(taken),
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.99,
            lr=rate,
            weight_decay=0,
            eps=1e-8,
            maximize=False,
        )
