"""A check in words, for the page and the command line alike."""

from tailkit.geometry.checks import Check


def caveat(check: Check) -> str:
    """Why the thesis's figure seems to contradict a boundary verdict, or "" if it does not."""
    if check.verdict != "boundary" or check.interior_share <= 0.5 or check.isolated_share <= 0.5:
        return ""
    return "The published rule calls them interior only because they are isolated, which keeps B low."


def evidence_rows(check: Check) -> list[tuple[str, str]]:
    """The name and the reading of each test behind the verdict."""
    rows = [
        ("Extremes", f"{check.extremes:,} of {check.records:,} records, above {check.extreme_cutoff:.4g}")
    ]
    if (evidence := check.evidence) is None:
        return rows
    rows.append(
        (
            "Distance from the centre",
            f"rank correlation {evidence.correlation:z.2f} with severity; "
            f"the median extreme is farther out than {evidence.outer_rank:.0%} of records",
        )
    )
    for name, radial in (("Radial share", evidence.radial), ("Gaussian surrogates", evidence.gaussian)):
        if radial is not None:
            low, high = radial.interval
            rows.append((name, f"{radial.share:z.2f} (95% interval {low:z.2f} to {high:z.2f})"))
    if evidence.surrounded is None:
        return [*rows, ("BRIM", "no δ is admissible")]
    rows.append(
        ("Surrounded", f"{evidence.surrounded:.0%} of the extremes are interior and not isolated, at best")
    )
    if (edge := evidence.edge) is None:
        return [*rows, ("Edge", "B does not single out the thin places here, so it shows no edge")]
    reading = f"{edge.interior_share:.0%} of the extremes are interior, against {edge.base_rate:.0%} of all"
    return [*rows, ("Edge", f"{reading}; the median extreme's B is above that of {edge.rank:.0%} of records")]
