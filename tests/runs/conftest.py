import time

import numpy as np
import pytest

from tailkit.runs import list_runs


@pytest.fixture(autouse=True)
def no_worker_left(empty_home):
    yield
    for run in list_runs():
        run.delete()


@pytest.fixture
def records():
    return np.random.default_rng(0).standard_t(5, (40, 8))


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return wait
