"""From evidence to a verdict. Each firm answer needs its own proof; all else is undecided."""

from math import hypot
from typing import Literal

from tailkit.geometry.evidence import Evidence

type Verdict = Literal["interior", "boundary", "undecided"]

FEWEST_EXTREMES = 10
FEWEST_EVENTS = 5
HIGH_SHARE, LOW_SHARE = 0.7, 0.4
LEEWAY = 0.1
"""How far the radial share's interval may reach back across either of those."""
HIGH_RANK, PLAIN_RANK = 0.85, 0.75


def decide(evidence: Evidence | None, signals: bool) -> tuple[Verdict, str]:
    """The verdict and its reason. `signals` is false if the severity is the caller's own."""
    if evidence is None:
        return "undecided", "No record's severity is above the cut-off, so there are no extremes to place."
    if evidence.spread < (1e-3 if signals else 1e-12):
        return "undecided", "The records are all but equally severe, so there are no extremes to place."
    if evidence.extremes < FEWEST_EXTREMES:
        return "undecided", (
            f"A verdict needs {FEWEST_EXTREMES} extreme records, and this set has {evidence.extremes}."
        )
    if evidence.events < FEWEST_EVENTS:
        return "undecided", (
            f"The {evidence.extremes} extreme records are worth only about {evidence.events:.0f} independent "
            f"ones, and a verdict needs {FEWEST_EVENTS}."
        )
    if reason := _scaled_up(evidence) or _on_edge(evidence) or (not signals and _outermost(evidence)):
        return "boundary", reason
    if reason := (_radial_doubt(evidence) if signals else _thin_doubt(evidence)) or _brim_doubt(evidence):
        return "undecided", reason
    inside = f"at an admissible δ, {evidence.surrounded:.0%} of them are interior and not isolated"
    if evidence.radial is None:
        return "interior", f"No local δ puts the extremes near an edge, and {inside}."
    return "interior", (
        "Distance from the centre explains little of the extremes' size "
        f"(radial share {evidence.radial.share:z.2f}), and {inside}."
    )


def _outermost(evidence: Evidence) -> str | None:
    if evidence.correlation <= 0.9 or evidence.outer_rank <= 0.9:
        return None
    return (
        f"Severity follows the distance from the centre (rank correlation {evidence.correlation:.2f}), "
        "and the extremes are the outermost records."
    )


def _scaled_up(evidence: Evidence) -> str | None:
    radial, gaussian = evidence.radial, evidence.gaussian
    if radial is None or gaussian is None or evidence.outer_rank < HIGH_RANK:
        return None
    high = radial.share > HIGH_SHARE and radial.interval[0] > HIGH_SHARE - LEEWAY
    if high and radial.share - gaussian.share > _chance(evidence):
        return (
            "The extremes are extreme because the whole record is far from the centre: "
            f"the radial share is {radial.share:.2f}, against {gaussian.share:z.2f} for Gaussian records."
        )
    return None


def _on_edge(evidence: Evidence) -> str | None:
    edge = evidence.edge
    if edge is None or edge.rank < HIGH_RANK or edge.interior_high >= edge.base_rate or _gaussian(evidence):
        return None
    # A faint spike lifts a record off a thin set, such as a ring of sine waves, and that alone raises its B.
    if evidence.radial is not None and evidence.radial.share < LOW_SHARE:
        return None
    return (
        f"The extremes lie at the edge of the set: over the admissible δ, {edge.interior_share:.0%} of them "
        f"are interior, against {edge.base_rate:.0%} of all records."
    )


def _radial_doubt(evidence: Evidence) -> str | None:
    radial, rough = evidence.radial, evidence.rough
    if radial is None:
        return "Nearly all the ordinary records are flat, so there is nothing to set the extremes against."
    if radial.share >= LOW_SHARE or radial.interval[1] >= LOW_SHARE + LEEWAY:
        if _gaussian(evidence):
            return (
                f"The extremes lie outwards (radial share {radial.share:.2f}), but no more than those of "
                "Gaussian records with the same spectrum, which have no edge."
            )
        low, high = radial.interval
        return (
            f"The radial share of {radial.share:z.2f} ({low:z.2f} to {high:z.2f}) marks the extremes "
            "neither as local events nor clearly as whole records scaled up."
        )
    if rough is not None and rough.share > 0.8:
        return (
            "The extremes are no farther from the centre than slow variation explains, "
            "but they are rougher than other records throughout, which is a boundary of its own."
        )
    return None


def _thin_doubt(evidence: Evidence) -> str | None:
    if evidence.outer_rank > PLAIN_RANK or (evidence.density is not None and evidence.density < 0.6):
        return "The extremes lie far out or where the set is thin, but BRIM finds no clear edge there."
    return None


def _brim_doubt(evidence: Evidence) -> str | None:
    if evidence.surrounded_low is None:
        return "No δ is admissible, so BRIM cannot say whether other records surround the extremes."
    if evidence.surrounded_low <= 0.5:
        return (
            f"At best {evidence.surrounded:.0%} of the extremes are interior and have enough neighbours "
            "to judge, which is not clearly most of them."
        )
    if evidence.peak_rank > PLAIN_RANK:
        return "At some δ the extremes have high boundary degrees, but the other tests do not bear that out."
    return None


def _chance(evidence: Evidence) -> float:
    """The gap between the data's and the surrogates' radial shares that proves nothing."""
    assert evidence.radial and evidence.gaussian
    return max(0.1, 3 * hypot(evidence.radial.error, evidence.gaussian.error))


def _gaussian(evidence: Evidence) -> bool:
    """Whether the extremes lie where those of Gaussian records do. A few dimensions put these far out too."""
    radial, gaussian = evidence.radial, evidence.gaussian
    if radial is None or gaussian is None:
        return False
    alike = abs(radial.share - gaussian.share) <= _chance(evidence)
    return alike and gaussian.excess / 1.6 <= radial.excess <= gaussian.excess * 1.6
