"""The estimate of the noise in a state."""

import math

import torch
from torch import Tensor, nn

from tailkit.diffusion.networks import Architecture, Embedding, Perceptron, UNet
from tailkit.diffusion.noise import Noise, StudentNoise


class Denoiser(nn.Module):
    """ε̂ is the exact answer for data of unit scale that follows the noise's own law, plus a learnt term.

    With s = (γ̄^α + σ̄^α)^(1/α),  ε̂ = (σ̄/s)^(α−1)·x/s + (γ̄/s)·F(x/s, ln(σ̄/γ̄)).
    The first term grows with x as it must; a network alone would saturate and let large draws explode.
    F sees only the ratio σ̄/γ̄, so any schedule, sampler or number of steps works without retraining.
    """

    def __init__(self, architecture: Architecture, shape: tuple[int, ...], labels: int, noise: Noise) -> None:
        super().__init__()
        self.alpha, self.large = noise.alpha, architecture.classic
        self.noise_scale = math.sqrt(noise.nu / (noise.nu - 2)) if isinstance(noise, StudentNoise) else 1.0
        self.embedding = Embedding(architecture.embedding, labels)
        self.network = (
            Perceptron(architecture, math.prod(shape))
            if architecture.flat
            else UNet(architecture, channels=shape[0], image=shape[1] > 1)
        )

    def forward(self, x: Tensor, signal: Tensor, spread: Tensor, labels: Tensor, position: Tensor) -> Tensor:
        """`signal` and `spread` hold γ̄ and σ̄ for each record, or one value for all."""
        spread = spread * self.noise_scale
        total = (signal**self.alpha + spread**self.alpha) ** (1 / self.alpha)
        scaled = x / total.view(-1, 1, 1, 1)
        with torch.autocast(x.device.type, torch.bfloat16, enabled=self.large and _has_bfloat16(x)):
            learnt = self.network(scaled, self.embedding(torch.log(spread / signal), labels), position)
        linear = (spread / total) ** (self.alpha - 1) * self.noise_scale
        weight = signal / total * self.noise_scale
        return torch.addcmul(linear.view(-1, 1, 1, 1) * scaled, weight.view(-1, 1, 1, 1), learnt.float())


def _has_bfloat16(x: Tensor) -> bool:
    """On a CPU without the instructions for it, bfloat16 is five times slower."""
    return x.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
