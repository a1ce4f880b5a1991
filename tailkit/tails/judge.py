"""A reference and a training set, measured once, against which any number of generated sets are scored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailkit.errors import InputError
from tailkit.observables import Observable, few_waves_note
from tailkit.progress import Progress, part, silent
from tailkit.records import Records
from tailkit.tails.baselines import Baselines, baselines
from tailkit.tails.grid import SIDES, survey
from tailkit.tails.measured import Measured, Units
from tailkit.tails.reach import LEAST_GROUPS, Levels, Score, judged_levels, score
from tailkit.tails.resampling import GENERATED, REFERENCE, TRAINING
from tailkit.tails.sets import RecordSet, SetLike, record_set
from tailkit.tails.summary import summarise
from tailkit.wording import counted, one_in


@dataclass(frozen=True, eq=False)
class Judge:
    """`independent` is False if the training set had to stand in for the reference."""

    observable: Observable
    units: Units
    reference: Measured
    training: Measured | None
    independent: bool

    @property
    def side(self) -> str:
        return self.reference.side

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one record."""
        return self.reference.reference.shape

    @cached_property
    def levels(self) -> Levels:
        return judged_levels(self.reference.summary, self.side)

    @cached_property
    def training_score(self) -> Score | None:
        return score(self.training.summary, self.levels, fixed=True) if self.training else None

    @cached_property
    def baselines(self) -> Baselines:
        return baselines(self.training or self.reference, self.levels)

    def measure(self, generated: RecordSet, progress: Progress = silent) -> Measured:
        _require_shape(generated, self.reference.reference, "generated")
        return self.reference.alike(generated, GENERATED, progress)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """How far this reference can judge, and whether the training set agrees with it."""
        size = counted(len(self.reference.summary.groups), "record")
        size += f" in {counted(self.reference.group_count, 'independent group')}"
        if len(self.levels):
            notes = [f"The reference, {size}, can judge down to {one_in(self.levels.probabilities[-1])}."]
        else:
            notes = [
                f"The reference has {size}, and a level is judged only if {LEAST_GROUPS} groups exceed it."
            ]
        if self.observable.kind == "wave_height":
            series = len(self.reference.summary.groups) * np.prod(self.shape[1:])
            notes += filter(None, [few_waves_note(self.reference.summary.totals.sum() / series)])
        if not self.independent:
            notes.append(
                "With no independent reference, the training set stands in for one. "
                "That shows how well the model fits it, and cannot show extension or copying."
            )
        if (own := self.training_score) is not None and own.limit == "model":
            level = np.count_nonzero(self.levels.probabilities >= (own.reach or 1))
            if not own.ratio.low[level] <= 1 <= own.ratio.high[level]:
                notes.append(
                    f"Training and reference data disagree: at {one_in(self.levels.probabilities[level])} "
                    f"the training set's exceedance is {own.ratio.value[level]:.2g} times the reference's, "
                    "which chance hardly explains. If the data drifts, a faithful model misses there too."
                )
        return tuple(notes)


def prepare(
    reference: SetLike | None,
    training: SetLike | None,
    observable: Observable,
    side: str = "both",
    progress: Progress = silent,
) -> Judge:
    if side not in SIDES:
        raise InputError(f"Unknown side {side!r}. Choose from {', '.join(SIDES)}.")
    if side == "lower" and observable.kind == "wave_height":
        raise InputError("Wave heights have only an upper tail.")
    described = next((x for x in (training, reference) if isinstance(x, Records)), None)
    units = Units.of(described) if described else Units()
    independent = reference is not None
    if reference is None:
        reference, training = training, None
    if reference is None:
        raise InputError("There is nothing to compare with. Give a reference, or the training set.")

    truth, known = record_set(reference), None if training is None else record_set(training)
    if known is not None:
        _require_shape(known, truth, "training")
    observable.require_length(truth.shape[0])
    grid = survey(truth, observable, part(progress, 0, 0.4))

    def measure(records: RecordSet, role: str, stream: int, stage: Progress) -> Measured:
        summary = summarise(records, observable, grid, stream, stage)
        if summary.unscored:
            fault = "NaN or infinite" if summary.non_finite else "not positive, as log returns need"
            raise InputError(
                f"The {role} set has {counted(summary.unscored, 'record')} with values that are {fault}. "
                "Remove them, or mark those values as missing."
            )
        return Measured(summary, side, truth, known)

    return Judge(
        observable,
        units,
        measure(truth, "reference", REFERENCE, part(progress, 0.4, 0.9)),
        measure(known, "training", TRAINING, part(progress, 0.9, 1)) if known else None,
        independent,
    )


def _require_shape(records: RecordSet, reference: RecordSet, role: str) -> None:
    if records.shape != reference.shape:
        own, wanted = (" × ".join(map(str, x.shape)) for x in (records, reference))
        raise InputError(
            f"Each {role} record has {own} values, but each reference record has {wanted}. "
            "Give both as records × samples (× channels), with the same length and channels."
        )
