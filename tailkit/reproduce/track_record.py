"""The conjecture and what our stored test of it found, in the words that stand beside each verdict."""

from functools import cache

from tailkit.reproduce import stored

GAIN, SHAPE = "Decades gained", "Shape error"


@cache
def track_record(verdict: str) -> str:
    cases = stored("criterion").cases
    plain, auto = (f"{GAIN}, {model}" for model in ("ddpm", "auto"))
    right = sum(case.succeeded[plain] == (case.verdict == "interior") for case in cases)
    failures = sum(not case.succeeded[plain] for case in cases)
    alike = [case.succeeded for case in cases if case.verdict == verdict]
    return (
        "The verdict describes geometry. That a model can extend the tail only when the extremes are "
        "interior is the conjecture of the thesis by Stamatelopoulos and Sapsis. "
        f"On {len(cases)} test sets the verdict foretold a plain DDPM's outcome {right} times; always "
        f"guessing “fails” did {failures} times. Of the {len(alike)} sets with this verdict, the DDPM "
        f"extended the tail on {sum(each[plain] for each in alike)} and the default model on "
        f"{sum(each[auto] for each in alike)}."
    )
