import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def bursty(rng):
    """Gaussian noise with a Weibull amplitude for each record, so that extremes come in clusters."""
    return lambda count, length=64: rng.weibull(1.5, (count, 1)) * rng.standard_normal((count, length))


@pytest.fixture
def uncached(monkeypatch):
    """For tests that compare many small sets, none of them twice."""
    monkeypatch.setattr("tailkit.cache.cached", lambda key, compute: compute())


@pytest.fixture(scope="session")
def trained_run(tmp_path_factory):
    """A few steps on the ap index, in a home of its own, under a name that is all markup."""
    from tailkit.datasets import Source, open_dataset
    from tailkit.diffusion.settings import Settings
    from tailkit.runs.creation import create_training

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAILKIT_HOME", str(tmp_path_factory.mktemp("with-run")))
        dataset = open_dataset(Source("geomagnetic"))
        settings = Settings.of(None, model="ddpm", steps=2, sampling_steps=2)
        name = "=1+1 ![a](b.png) </script><b>$x$</b>"
        run = create_training(dataset, settings, dataset.observable, count=40, name=name)
        run.finish()
    return run


@pytest.fixture
def run(trained_run, monkeypatch):
    monkeypatch.setenv("TAILKIT_HOME", str(trained_run.folder.parents[1]))
    return trained_run
