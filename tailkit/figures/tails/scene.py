"""The sets that a figure shows, and how each is drawn wherever it appears."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tailkit.figures import theme
from tailkit.tails import Comparison, Judge
from tailkit.tails.curves import Curve, return_levels
from tailkit.tails.measured import Measured
from tailkit.wording import counted

_MODELS = ("auto", "ddpm", "dlpm")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


@dataclass(frozen=True)
class Style:
    """`name` may be the user's own text."""

    name: str
    colour: str
    dash: str = "solid"


REFERENCE = Style("Reference", theme.REFERENCE)
TRAINING = Style("Training", theme.TRAINING)
PARETO = Style("Pareto fit", theme.TRAINING, "dash")
SURROGATE = Style("Gaussian surrogate", "#A6761D", "dot")
HALF = Style("Half the reference", theme.REFERENCE, "dot")


def model_colour(model: str | None) -> str:
    """A model keeps its colour on every page, and its seeds share it. None is an outside generator."""
    if model is None:
        return theme.RUN_COLOURS[-1]
    return theme.RUN_COLOURS[_MODELS.index(model) if model in _MODELS else len(_MODELS)]


def styles(sets: Iterable[tuple[str, str | None]]) -> list[Style]:
    """For each name and model. Sets of one colour differ in their dashes, and no name is used twice."""
    made: list[Style] = []
    taken = {style.name for style in (REFERENCE, TRAINING, PARETO, SURROGATE, HALF)}
    for name, model in sets:
        unique, repeats, colour = name, 1, model_colour(model)
        while unique in taken:
            repeats += 1
            unique = f"{name} ({repeats})"
        taken.add(unique)
        made.append(Style(unique, colour, _DASHES[sum(s.colour == colour for s in made) % len(_DASHES)]))
    return made


@dataclass(frozen=True, eq=False)
class Scene:
    """Generated sets that share a judge. `lags` are those to stack; by default, multiples of τ."""

    judge: Judge
    generated: dict[Style, Comparison]
    lags: tuple[int, ...] = ()

    @property
    def sets(self) -> dict[Style, Measured]:
        """The reference, the training set if there is one, and the generated sets."""
        known = {} if self.judge.training is None else {TRAINING: self.judge.training}
        generated = {style: comparison.generated for style, comparison in self.generated.items()}
        return {REFERENCE: self.judge.reference, **known, **generated}

    @property
    def notes(self) -> tuple[str, ...]:
        """The judge's, with its last level as a size, and what else a reader of the figures should know."""
        judge, (symbol, factor, offset) = self.judge, self.level
        first, *others = judge.notes
        if len(judge.levels):
            noun = "waves" if judge.observable.kind == "wave_height" else "values"
            size = self.amount(offset + factor * judge.levels.thresholds[-1])
            first += f" That share of its {noun} has {symbol} {'above' if factor > 0 else 'below'} {size}."
        if judge.observable.kind == "value":
            first += f" Its median is {self.amount(judge.reference.summary.grid.centre)}."
        for style, each in self.generated.items():
            if each.overshoots:
                others.append(
                    f"{style.name} passes the most extreme measured value in {each.overshoots:,} of its "
                    f"{len(each.generated.summary.groups):,} records, which chance hardly explains: "
                    "its far tail is too heavy."
                )
            if not each.impossible and each.stray_negatives:
                negatives = counted(each.stray_negatives, "negative value")
                others.append(f"{style.name} gives {negatives}, unlike the measured data.")
        return first, *others

    @property
    def level(self) -> tuple[str, float, float]:
        """The symbol of a return level, and the factor and offset that make it of a magnitude.

        On one side of the median, a value is given as it would be read from the gauge.
        """
        judge = self.judge
        if judge.observable.kind != "value" or judge.side == "both":
            return self.magnitude, 1.0, 0.0
        return "x", 1.0 if judge.side == "upper" else -1.0, judge.reference.summary.grid.centre

    def amount(self, value: float) -> str:
        """With the observable's unit, which may itself begin with a number."""
        number = f"{float(f'{value:.4g}'):,.8g}"
        return f"{number} × {self.unit}" if self.unit[:1].isdigit() else f"{number} {self.unit}".strip()

    def return_levels(self, periods: np.ndarray | None = None) -> list[tuple[Style, Curve]]:
        """Of `level`, for each of the `sets`."""
        found = {style: return_levels(x, self.judge.units, periods) for style, x in self.sets.items()}
        return [(style, Curve(curve.x, curve.y.scaled(*self.level[1:]))) for style, curve in found.items()]

    @property
    def unit(self) -> str:
        return self.judge.observable.unit(self.judge.units.value)

    @property
    def magnitude(self) -> str:
        """The symbol of what is compared with a threshold."""
        observable = self.judge.observable
        signed = "(x − median)" if observable.kind == "value" else observable.symbol
        return {"both": observable.magnitude_symbol, "upper": signed, "lower": f"−{signed}"}[self.judge.side]
