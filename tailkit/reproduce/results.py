"""What an experiment gives: tables of our scores, seed by seed, beside the published ones."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np

SIGNIFICANCE = 0.05
PERFECT = "Perfect samples"


@dataclass(frozen=True)
class Score:
    """A mean over runs, with their standard deviation if there are several."""

    mean: float
    sd: float | None = None
    runs: int = 1

    def __str__(self) -> str:
        decimals = 4 if abs(self.mean) < 0.05 else 3 if abs(self.mean) < 10 else 1
        return " ± ".join(f"{value:.{decimals}f}" for value in (self.mean, self.sd) if value is not None)


@dataclass(frozen=True)
class Row:
    """`values` holds our score for each seed. `against` is the label of the row to test this one against."""

    label: str
    values: tuple[float, ...]
    published: Score | None = None
    against: str | None = None

    @property
    def ours(self) -> Score:
        has_spread = len(self.values) > 1 and np.isfinite(self.values).all()
        sd = float(np.std(self.values, ddof=1)) if has_spread else None
        return Score(float(np.mean(self.values)), sd, len(self.values))


@dataclass(frozen=True)
class Table:
    title: str
    rows: tuple[Row, ...]

    def __getitem__(self, label: str) -> Row:
        return next(row for row in self.rows if row.label == label)

    def p_value(self, row: Row) -> float | None:
        return welch(row.ours, self[row.against].ours) if row.against else None

    def ordering(self, row: Row) -> str | None:
        """Whether the published order of this row and its rival "holds", is "reversed" or is "undecided"."""
        if not (row.against and row.published and (rival := self[row.against]).published):
            return None
        if (p := self.p_value(row)) is None or p >= SIGNIFICANCE:
            return "undecided"
        same = (row.ours.mean < rival.ours.mean) == (row.published.mean < rival.published.mean)
        return "holds" if same else "reversed"


@dataclass(frozen=True)
class Panel:
    """One data set's verdict and PDFs. A line is its x, its y, and the low and high edges of its band."""

    title: str
    verdict: str
    reason: str
    remarks: tuple[str, ...]
    x_title: str
    lines: dict[str, list[list[float]]]


@dataclass(frozen=True)
class Case:
    """One data set in the test of the verdict: what was known first, and each seed's outcomes."""

    name: str
    family: str
    verdict: str
    evidence: dict[str, float]
    outcomes: dict[str, tuple[float, ...]]
    succeeded: dict[str, bool]


@dataclass(frozen=True)
class Result:
    """`protocol` says how the scores were made, and `findings` what they show.

    `pictures` holds generated points or images under their captions, and is left out of the JSON.
    """

    title: str
    protocol: str
    tables: tuple[Table, ...]
    findings: tuple[str, ...]
    pictures: Mapping[str, np.ndarray] = field(default_factory=dict, compare=False)
    curves: tuple[Panel, ...] = ()
    cases: tuple[Case, ...] = ()

    def to_json(self) -> dict[str, Any]:
        def described(table: Table, row: Row) -> dict[str, Any]:
            tests = {"p_value": table.p_value(row), "ordering": table.ordering(row)}
            return asdict(row) | {"ours": asdict(row.ours), **tests}

        tables = [{"title": t.title, "rows": [described(t, row) for row in t.rows]} for t in self.tables]
        always = {"title": self.title, "protocol": self.protocol, "tables": tables, "findings": self.findings}
        extras = {"curves": list(map(asdict, self.curves)), "cases": list(map(asdict, self.cases))}
        return always | {name: parts for name, parts in extras.items() if parts}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        def numbers(values: list[float | None]) -> tuple[float, ...]:
            return tuple(math.inf if value is None else value for value in values)

        def row(stored: Mapping[str, Any]) -> Row:
            published = stored["published"] and Score(**stored["published"])
            return Row(stored["label"], numbers(stored["values"]), published, stored["against"])

        def case(stored: dict[str, Any]) -> Case:
            outcomes = {key: numbers(values) for key, values in stored["outcomes"].items()}
            return replace(Case(**stored), outcomes=outcomes)

        tables = tuple(Table(table["title"], tuple(map(row, table["rows"]))) for table in stored["tables"])
        return cls(
            stored["title"],
            stored["protocol"],
            tables,
            tuple(stored["findings"]),
            curves=tuple(Panel(**p | {"remarks": tuple(p["remarks"])}) for p in stored.get("curves", ())),
            cases=tuple(map(case, stored.get("cases", ()))),
        )


def welch(first: Score, second: Score) -> float | None:
    """The two-sided p-value of Welch's t-test, if both scores have a spread."""
    if first.sd is None or second.sd is None or not first.sd + second.sd:
        return None
    from scipy import stats

    test = stats.ttest_ind_from_stats(
        first.mean, first.sd, first.runs, second.mean, second.sd, second.runs, equal_var=False
    )
    return float(test.pvalue)
