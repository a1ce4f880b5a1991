import numpy as np
import pytest


@pytest.fixture(scope="session")
def walk():
    """320 prices with two decimals, which pass 1,000."""
    return (990 + np.random.default_rng(0).normal(0, 5, 320).cumsum() + np.linspace(0, 90, 320)).round(2)


@pytest.fixture
def write(tmp_path):
    """Saves text, lines or bytes, and gives the path."""

    def save(content, name="data.csv"):
        if isinstance(content, list):
            content = "\n".join(content) + "\n"
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
