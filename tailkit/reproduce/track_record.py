"""What the stored test of the verdict found, in a sentence that stands beside each verdict."""

from functools import cache

from tailkit.reproduce import stored

GAIN, SHAPE = "Decades gained", "Shape error"


@cache
def track_record(verdict: str) -> str:
    cases = stored("criterion").cases

    def extended(model: str, alike: bool) -> str:
        key = f"{GAIN}, {model}"
        outcomes = [c.succeeded[key] for c in cases if (c.verdict == verdict) == alike and key in c.succeeded]
        return f"{sum(outcomes)} of {len(outcomes)}"

    return (
        f"In our test, a plain DDPM extended the tail on {extended('ddpm', True)} sets with this verdict and "
        f"{extended('ddpm', False)} others; the default model, on {extended('auto', True)} and "
        f"{extended('auto', False)}."
    )
