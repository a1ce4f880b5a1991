"""Will a generative model get my extreme events right?

The public names load on first use, so that a program that only checks geometry never imports torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tailkit.datasets import load as load
    from tailkit.errors import InputError as InputError
    from tailkit.geometry import boundary_degrees as boundary_degrees
    from tailkit.geometry import check as check
    from tailkit.geometry import sweep as sweep
    from tailkit.records import Records as Records
    from tailkit.runs import Run as Run
    from tailkit.runs import open_run as open_run
    from tailkit.runs import train as train
    from tailkit.tails import compare as compare

_HOMES = {
    "InputError": "errors",
    "Records": "records",
    "load": "datasets",
    "boundary_degrees": "geometry",
    "check": "geometry",
    "sweep": "geometry",
    "train": "runs",
    "Run": "runs",
    "open_run": "runs",
    "compare": "tails",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tailkit' has no attribute {name!r}")
    return getattr(import_module(f"tailkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
