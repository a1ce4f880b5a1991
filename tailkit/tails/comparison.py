"""The verdict on one generated set."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailkit.errors import InputError
from tailkit.observables import Observable
from tailkit.progress import Progress, part, silent
from tailkit.tails.checks import CONFIDENCE, Check, count_impossible, record_checks
from tailkit.tails.judge import Judge, prepare
from tailkit.tails.measured import Measured
from tailkit.tails.reach import LEAST_GROUPS, Limit, Score, gain_interval, score
from tailkit.tails.sets import SetLike, record_set
from tailkit.wording import counted, one_in, span

type Limits = tuple[float | None, float | None]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """A generated set against a reference. `tailkit.tails.curves` draws more from `generated` and `judge`.

    Attributes:
        checks: of whole records: copying, the per-record maximum, the spectrum and two other lags.
        impossible: how many generated values lie outside the limits that the caller gave.
    """

    judge: Judge
    generated: Measured
    score: Score
    checks: tuple[Check, ...]
    impossible: int

    def __repr__(self) -> str:
        return f"Comparison({self.summary!r})"

    @property
    def reach(self) -> float | None:
        """The smallest p down to which every ratio is within a factor of 2; None if the first is not."""
        return self.score.reach

    @property
    def reach_interval(self) -> tuple[float | None, float | None]:
        """At 95 %, commoner end first."""
        return self.score.interval

    @property
    def limit(self) -> Limit:
        """What stops the score: "model", or the size of the "reference" or of the "generated" set."""
        return self.score.limit

    @property
    def levels(self) -> np.ndarray:
        """The probabilities that the reference can judge."""
        return self.judge.levels.probabilities

    @property
    def ratio(self) -> np.ndarray:
        """Generated over reference exceedance at each level. `score.ratio` has the intervals."""
        return self.score.ratio.value

    @property
    def training_reach(self) -> float | None:
        return self.judge.training_score.reach if self.judge.training_score else None

    @property
    def gain(self) -> tuple[float, float] | None:
        """The paired 95 % interval of the decades that the model reaches beyond the training set."""
        return gain_interval(self.score, self.judge.training_score) if self.judge.training_score else None

    @property
    def extends(self) -> bool:
        """Whether the model surely reaches further than the training set, with records that pass."""
        return self.gain is not None and self.gain[0] > 0 and not self.failures

    @property
    def non_finite(self) -> int:
        return self.generated.summary.non_finite

    @cached_property
    def overshoots(self) -> int:
        """How many generated records pass every measured one, if a faithful model would hardly give so many.

        Of m records from the same law as n measured groups, k or more do so with a probability of at most
        C(m − k + n, n) / C(m + n, n). This sees a tail that is too heavy beyond the judged levels.
        """
        measured = [x for x in (self.judge.training, self.judge.reference) if x is not None]
        own = self.generated.summary.maxima(self.judge.side)
        passing = np.count_nonzero(own > max(x.summary.maxima(self.judge.side).max() for x in measured))
        pooled = len(own) + np.arange(1, sum(x.group_count for x in measured) + 1)
        return int(passing) if np.prod(1 - passing / pooled) < 1 - CONFIDENCE else 0

    @cached_property
    def stray_negatives(self) -> int:
        """How many generated values are negative, if a sample of the measured sets has none."""
        measured = (self.judge.training, self.judge.reference)
        if any(count_impossible(x.summary.records.sample, 0, np.inf) for x in measured if x is not None):
            return 0
        return count_impossible(self.generated.summary.records, 0, np.inf)

    @property
    def beyond_training(self) -> tuple[int, float] | None:
        """How many generated records pass the training maximum, and how many the reference would expect."""
        if self.judge.training is None:
            return None
        own, truth, known = (
            x.summary.maxima(self.judge.side)
            for x in (self.generated, self.judge.reference, self.judge.training)
        )
        return int(np.sum(own > known.max())), float(np.mean(truth > known.max()) * len(own))

    @property
    def failures(self) -> tuple[str, ...]:
        """All that is surely wrong with the records, in words."""
        summary, found = self.generated.summary, []
        if summary.unscored:
            causes = [f"{counted(summary.non_finite, 'non-finite value')}"] if summary.non_finite else []
            if self.judge.observable.kind == "log_return":
                causes.append("values that have no logarithm")
            found.append(
                f"{summary.unscored:,} of {counted(summary.records.count, 'record')} cannot be scored, "
                f"because of {' or '.join(causes)}"
            )
        if self.impossible:
            found.append(f"they hold {counted(self.impossible, 'impossible value')}")
        return (*found, *(check.finding for check in self.checks if check.outcome == "failed"))

    @property
    def summary(self) -> str:
        """The headline, in plain words."""
        if not (failures := self.failures):
            return self._tail_sentences()
        more = f" (and {counted(len(failures) - 1, 'more fault')})" if len(failures) > 1 else ""
        return f"The records fail their checks: {failures[0]}{more}. {self._tail_sentences()}"

    def _tail_sentences(self) -> str:
        if len(self.levels) == 0:
            return (
                f"Undecided: fewer than {LEAST_GROUPS} independent groups of the reference exceed even the "
                "first level, so its size, not the model, stops the score. Use more records, or shorter ones."
            )
        if self.reach is None:
            text = f"Not within a factor of 2 even at {one_in(self.levels[0])}"
        else:
            text = f"Within a factor of 2 down to {one_in(self.reach)}"
        if len(set(self.reach_interval)) > 1:
            text += f" (95 % interval: {span(self.reach_interval)})"
        if self.judge.training is not None:
            reached = (
                f"reaches {one_in(self.training_reach)}" if self.training_reach else "misses the first level"
            )
            text += f"; the training data alone {reached}"
        text += ". The model extends the tail." if self.extends else "."
        if self.limit == "reference":
            text += " The size of the reference, not the model, stops the score."
        elif self.limit == "generated":
            text += " The size of the generated set, not the model, stops the score: sample more."
        return text


def assess(
    generated: SetLike, judge: Judge, possible: Limits = (None, None), progress: Progress = silent
) -> Comparison:
    """Score one of several sets that share a reference."""
    lowest = -np.inf if possible[0] is None else float(possible[0])
    highest = np.inf if possible[1] is None else float(possible[1])
    if not lowest <= highest:
        raise InputError(f"No value is possible between {lowest} and {highest}. Give the lower limit first.")
    measured = judge.measure(record_set(generated), part(progress, 0, 0.6))
    progress(0.6, "Checking whole records")
    return Comparison(
        judge,
        measured,
        score(measured.summary, judge.levels),
        tuple(record_checks(measured, judge.reference)),
        count_impossible(measured.summary.records, lowest, highest),
    )


def compare(
    generated: SetLike,
    reference: SetLike | None,
    training: SetLike | None = None,
    tau: int = 5,
    observable: str | Observable = "increment",
    *,
    side: str = "both",
    possible: Limits = (None, None),
    progress: Progress = silent,
) -> Comparison:
    """How far into the tail a generated set can be trusted.

    Args:
        generated: records × samples (× channels), in the data's units. Records that hold non-finite values
            are counted, left out of the score and named in the headline.
        reference: records that the model never saw. With None, the training set stands in for them.
        training: adds the training set's own reach, the test for extension and the check for copying.
        observable: a name from `tailkit.observables.OBSERVABLES`, or an `Observable`, whose τ then holds.
        side: "both" tails together, the "upper" or the "lower".
        possible: the lowest and highest value that the data can take, such as (0, None) for a discharge.
    """
    chosen = observable if isinstance(observable, Observable) else Observable(observable, tau)
    judge = prepare(reference, training, chosen, side, part(progress, 0, 0.7))
    return assess(generated, judge, possible, part(progress, 0.7, 1))
