"""Where records come from: the built-in sets and users' files."""

from tailkit.datasets.dataset import Dataset, load, open_dataset
from tailkit.datasets.source import Source
from tailkit.datasets.splitting import split

__all__ = ["Dataset", "Source", "load", "open_dataset", "split"]
