"""Where the extreme records lie in their set: BRIM degrees, admissible δ, the verdict and the dimension."""

from tailkit.geometry.admissibility import Standing
from tailkit.geometry.checks import Check, check
from tailkit.geometry.dimension import Dimension, correlation_dimension
from tailkit.geometry.sweeps import Sweep, boundary_degrees, sweep

__all__ = [
    "Check",
    "Dimension",
    "Standing",
    "Sweep",
    "boundary_degrees",
    "check",
    "correlation_dimension",
    "sweep",
]
