"""Does the verdict foretell whether a model gets the tail right?

The sets, the outcomes and the rules here were fixed before any model was trained on them. To change one
after seeing the results would spoil the test: add a new rule beside it, and say so.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy import stats

from tailkit import cache
from tailkit.diffusion.settings import Settings
from tailkit.geometry import check
from tailkit.progress import Progress, part, silent
from tailkit.reproduce import guesses
from tailkit.reproduce.results import Case, Result, Row, Table
from tailkit.reproduce.subjects import FOLDS, SIMULATED_FAMILIES, TRAINING_RECORDS, Subject, subjects
from tailkit.reproduce.track_record import GAIN, SHAPE
from tailkit.reproduce.trials import MODELS, Trial, side_by_side
from tailkit.tails import compare, scores
from tailkit.tails.reach import FACTOR

PUBLISHED, RADIAL = "Interior share by the published rule", "Radial share"
OTHER_EVIDENCE = ("Outer rank of the extremes", "Kurtosis of the increments")


def criterion(
    folder: str | os.PathLike[str] | None = None,
    seeds: int = 3,
    steps: int = 2000,
    count: int = 4000,
    workers: int = 1,
    progress: Progress = silent,
) -> Result:
    chosen = subjects(Path(folder) if folder else None)
    looks = side_by_side(
        [partial(_look, *job) for job in product(chosen, range(seeds))], workers, part(progress, 0, 0.1)
    )
    jobs = [partial(_outcome, *job, steps, count) for job in product(chosen, MODELS, range(seeds))]
    seen, outcomes = iter(looks), iter(side_by_side(jobs, workers, part(progress, 0.1, 1)))
    cases = [
        _case(
            subject,
            [next(seen) for _ in range(seeds)],
            {model: [next(outcomes) for _ in range(seeds)] for model in MODELS},
        )
        for subject in chosen
    ]
    protocol = (
        f"Seeds: {seeds}, each with its own training set: {TRAINING_RECORDS} simulated records, or one of "
        f"{FOLDS} folds of a measured series. The verdict comes first. Then each model trains for up to "
        f"{steps:,} steps and generates {count:,} records. A model extends the tail if it reaches "
        "further than its training set, or as far as the reference can judge. It has the tail's shape if one "
        f"weight brings the tail within a factor of {FACTOR:g}. A set's outcome is that of most of its "
        "seeds. A tuned rule is one threshold, set on the other families of sets."
    )
    return scored(cases, protocol)


@dataclass(frozen=True)
class _Question:
    """One outcome of one model, over the sets where it could be measured."""

    title: str
    cases: list[Case]
    succeeded: np.ndarray

    def rules(self) -> dict[str, np.ndarray]:
        """Each rule's guesses that the model succeeds."""
        families = [case.family for case in self.cases]
        evidence = {
            name: np.array([case.evidence[name] for case in self.cases])
            for name in (PUBLISHED, RADIAL, *OTHER_EVIDENCE)
        }
        fixed = {
            'Always "fails"': np.zeros(len(families), bool),
            'Always "succeeds"': np.ones(len(families), bool),
            "The published rule": evidence[PUBLISHED] > 0.5,
            "Our verdict is interior": np.array([case.verdict == "interior" for case in self.cases]),
        }
        return fixed | {
            f"Tuned: {name.lower()}": guesses.tuned_guesses(values, self.succeeded, families)
            for name, values in evidence.items()
            if len(set(families)) > 1
        }

    def table(self) -> Table:
        rows = (Row(rule, (float(np.mean(g == self.succeeded)),)) for rule, g in self.rules().items())
        return Table(f"{self.title}: the share of {len(self.cases)} sets foretold rightly", tuple(rows))

    def finding(self) -> str:
        verdicts = np.array([case.verdict for case in self.cases])
        tallies = ", ".join(
            f"{self.succeeded[verdicts == verdict].sum()} of {np.sum(verdicts == verdict)} {verdict}"
            for verdict in ("interior", "boundary", "undecided")
        )
        p = guesses.chance(verdicts == "interior", self.succeeded)
        return f"{self.title} on {tallies} sets (interior against the rest, one-sided p = {p:.2g})."


def scored(cases: list[Case], protocol: str) -> Result:
    questions = [
        _Question(f"{label} {claim}", judged, np.array([case.succeeded[key] for case in judged]))
        for model, label in MODELS.items()
        for outcome, claim in ((GAIN, "extends the tail"), (SHAPE, "has the tail's shape"))
        for key in [f"{outcome}, {model}"]
        if (judged := [case for case in cases if key in case.succeeded])
    ]
    measured = [
        Table(
            f"{label}: {outcome.lower()}",
            tuple(
                Row(f"{case.name} ({case.verdict})", case.outcomes[key])
                for case in cases
                if (key := f"{outcome}, {model}") in case.outcomes
            ),
        )
        for outcome, (model, label) in product((GAIN, SHAPE), MODELS.items())
    ]
    tables = (*(table for table in measured if table.rows), *(question.table() for question in questions))
    findings = (*(question.finding() for question in questions), *_trends(cases))
    return Result("Does the verdict foretell success?", protocol, tables, findings, cases=tuple(cases))


def _trends(cases: list[Case]) -> Iterator[str]:
    """Not fixed beforehand. A plain DDPM so seldom succeeds that how far it falls short may say more."""
    key = f"{GAIN}, ddpm"
    judged = [case for case in cases if key in case.outcomes]
    simulated = [case for case in judged if case.family in SIMULATED_FAMILIES]
    for kind, some in (("all {}", judged), ("the {} simulated", simulated)):
        if len(some) > 3:
            shares, gains = zip(*((c.evidence[RADIAL], np.mean(c.outcomes[key])) for c in some), strict=True)
            test = stats.spearmanr(shares, gains)
            yield (
                f"Looked at afterwards, over {kind.format(len(some))} sets: the radial share and the plain "
                f"DDPM's gain have a rank correlation of {test.statistic:.2f} (p = {test.pvalue:.1g})."
            )


def _look(subject: Subject, seed: int, progress: Progress = silent) -> tuple[str, dict[str, float]]:
    training = subject.sets(seed)[0]
    result = check(training, subject.tau, progress=progress)
    evidence, values = result.evidence, training.values
    increments = values[:, subject.tau :] - values[:, : -subject.tau]
    others = evidence.outer_rank if evidence else np.nan, stats.kurtosis(increments, None, fisher=False)
    return result.verdict, {
        PUBLISHED: result.interior_share,
        RADIAL: evidence.radial.share if evidence and evidence.radial else np.nan,
        **dict(zip(OTHER_EVIDENCE, others, strict=True)),
    }


def _outcome(
    subject: Subject, model: str, seed: int, steps: int, count: int, progress: Progress = silent
) -> cache.Arrays:
    training, reference = subject.sets(seed)
    trial = Trial(training, Settings(model, steps=steps, seed=seed), subject.tau)

    def measure() -> cache.Arrays:
        result = compare(trial.generate(count, progress), reference, training, subject.tau)
        own, known = (np.sum(result.levels >= (p or 1)) for p in (result.reach, result.training_reach))
        shape = scores.shape(result.generated.summary, result.judge.levels)
        found = {
            GAIN: [(own - known) / 4, own > known or own == len(result.levels)] if len(result.levels) else [],
            SHAPE: [shape.factor.value, shape.factor.value <= FACTOR] if shape else [],
        }
        return {outcome: np.array(values, float) for outcome, values in found.items()}

    return cache.cached(["criterion", *trial.key, subject.tau, count], measure)


def _most(votes: list[bool]) -> bool:
    return 2 * sum(votes) > len(votes)


def _case(
    subject: Subject, looks: list[tuple[str, dict[str, float]]], runs: dict[str, list[cache.Arrays]]
) -> Case:
    verdicts = [verdict for verdict, _ in looks]
    measured = {
        f"{outcome}, {model}": pairs
        for model, outcome in product(runs, (GAIN, SHAPE))
        if (pairs := [run[outcome].tolist() for run in runs[model] if run[outcome].size])
    }
    return Case(
        subject.name,
        subject.family,
        next((v for v in verdicts if _most([v == other for other in verdicts])), "undecided"),
        {name: float(np.nanmedian([seen[name] for _, seen in looks])) for name in looks[0][1]},
        {key: tuple(value for value, _ in pairs) for key, pairs in measured.items()},
        {key: _most([bool(success) for _, success in pairs]) for key, pairs in measured.items()},
    )
