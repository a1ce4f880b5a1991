"""Numbers as a sentence gives them."""

import math
from typing import SupportsInt


def one_in(probability: float | None) -> str:
    """1e-5 is "1 in 100,000"."""
    return "none" if probability is None else f"1 in {float(f'{1 / probability:.2g}'):,.0f}"


def span(interval: tuple[float | None, float | None]) -> str:
    return " to ".join(dict.fromkeys(map(one_in, interval)))


def times(ratio: float) -> str:
    if math.isinf(ratio):
        return "infinitely many times"
    return f"{ratio:,.0f} times" if 100 <= ratio < 1e6 else f"{ratio:.3g} times"


def counted(count: SupportsInt, noun: str) -> str:
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"
