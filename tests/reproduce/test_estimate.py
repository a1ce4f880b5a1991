import subprocess

import numpy as np
import pytest
import torch

from tailkit.diffusion import sizing
from tailkit.diffusion.denoiser import Denoiser
from tailkit.diffusion.noise import Noise
from tailkit.diffusion.settings import Settings
from tailkit.records import Records
from tailkit.runs.estimate import Estimate, duration, estimate


def test_the_preset_has_the_thesiss_size():
    architecture = sizing.choose_architecture((1, 1, 2000), Settings.of("thesis-mmt"))
    with torch.device("meta"):
        network = Denoiser(architecture, (1, 1, 2000), 0, Noise())
    # The thesis codes the noise level in 128 sinusoids, and tailkit in 16.
    wider_code = (128 - 16) * architecture.embedding
    assert round((sum(map(torch.numel, network.parameters())) + wider_code) / 1e6, 1) == 60.7


def test_one_measured_step_serves_every_preset(monkeypatch):
    records = Records(np.zeros((3, 16)))
    mmt = estimate(records, Settings.of("thesis-mmt"))
    monkeypatch.setattr(subprocess, "run", None)
    assert estimate(records, Settings.of("thesis-turbulence")).step_seconds > mmt.step_seconds > 0
    longer = estimate(records, Settings.of("thesis-hyperball")).record_seconds
    assert longer / mmt.record_seconds == pytest.approx(3000 / 800)


def test_the_estimate_says_what_the_budget_buys():
    cost = Estimate("CPU", 60_700_000, step_seconds=50, record_seconds=360)
    assert "2 min allows 3 steps" in cost.describe(Settings(), None)
    assert "7,200 steps will take 4.2 days" in cost.describe(Settings(steps=7200), None)
    assert "6 minutes a record, or 5 hours for 50." in cost.describe(Settings(), 50)
    assert [duration(seconds) for seconds in (0.01234, 119, 1e11)] == ["0.012 s", "120 s", "3,200 years"]
