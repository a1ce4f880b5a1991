import os
from unittest import mock

import pytest
from hypothesis import settings

# The tests run in two processes, whose thread pools would otherwise fight for the cores.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """Keep the tests away from the user's cache and runs."""
    with mock.patch.dict(os.environ, TAILKIT_HOME=str(tmp_path_factory.mktemp("home"))):
        yield


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    """A cold cache and no runs."""
    monkeypatch.setenv("TAILKIT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
