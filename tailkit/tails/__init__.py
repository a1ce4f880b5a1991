"""How far into the tail a generated set agrees with a reference."""

from tailkit.tails.checks import Check
from tailkit.tails.comparison import Comparison, assess, compare
from tailkit.tails.judge import Judge, prepare

__all__ = ["Check", "Comparison", "Judge", "assess", "compare", "prepare"]
