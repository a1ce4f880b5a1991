"""The feature network for digits: LeNet-5 (LeCun et al. 1998), with ReLU and max pooling."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tailkit import cache
from tailkit.diffusion.model import load_weights, weights_of
from tailkit.diffusion.optimiser import Adam

SIDE, CLASSES = 28, 10
_STEPS, _BATCH, _RATE = 600, 64, 3e-3


class LeNet(nn.Module):
    """Fitted to the user's own labelled images, so that no weights need to be downloaded."""

    def __init__(self, pixels: np.ndarray, labels: np.ndarray) -> None:
        super().__init__()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            self.body = nn.Sequential(
                *(nn.Conv2d(1, 6, 5, padding=2), nn.MaxPool2d(2), nn.ReLU()),
                *(nn.Conv2d(6, 16, 5), nn.MaxPool2d(2), nn.ReLU(), nn.Flatten()),
                *(nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU()),
            )
            self.head = nn.Linear(84, CLASSES)
        key = ["LeNet-5", 1, cache.fingerprint(pixels), cache.fingerprint(labels)]
        load_weights(self, "weights", dict(cache.cached(key, lambda: self._fitted(pixels, labels))))

    @torch.inference_mode()
    def look_at(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each image's 84 features, and the probability of each class."""
        features = torch.cat([self.body(batch) for batch in _images(pixels).split(256)])
        return features.double().numpy(), self.head(features).softmax(dim=1).numpy()

    def _fitted(self, pixels: np.ndarray, labels: np.ndarray) -> cache.Arrays:
        optimiser, rng = Adam(self), np.random.default_rng(0)
        for step in range(_STEPS):
            rows = rng.choice(len(pixels), _BATCH)
            self.zero_grad()
            scores = self.head(self.body(_images(pixels[rows])))
            functional.cross_entropy(scores, torch.from_numpy(labels[rows]).long()).backward()
            optimiser.step(step + 1, _RATE * (1 - step / _STEPS))
        return weights_of(self, "weights")


def _images(pixels: np.ndarray) -> torch.Tensor:
    return torch.tensor(pixels / 255, dtype=torch.float32).view(-1, 1, SIDE, SIDE)
