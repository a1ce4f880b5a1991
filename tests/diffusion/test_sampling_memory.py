import tracemalloc

import numpy as np
import torch

from tailkit.diffusion import schedules
from tailkit.diffusion.noise import StableNoise
from tailkit.diffusion.samplers import DLPM


def sampled(levels, block):
    """The samples, and the most memory that NumPy held."""
    schedule = schedules.preserving(schedules.betas("cosine", levels), 1.7)
    sampler = DLPM(lambda x, *level: x, schedule, StableNoise(1.7), (2000, 1), np.random.default_rng(0))
    sampler.block = block
    tracemalloc.start()
    try:
        return sampler.run(sampler.start()), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_drawing_the_variances_again_changes_no_sample():
    assert all(torch.equal(sampled(30, block)[0], sampled(30, 128)[0]) for block in (1, 7, 10))


def test_memory_does_not_grow_with_the_steps():
    assert sampled(320, 64)[1] < 1.1 * sampled(80, 64)[1]
