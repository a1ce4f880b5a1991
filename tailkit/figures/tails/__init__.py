"""The figures and tables that compare tails."""

from collections.abc import Callable

from tailkit.figures.tails import pooled, whole
from tailkit.figures.tails.lines import Panel
from tailkit.figures.tails.pooled import preview
from tailkit.figures.tails.scene import Scene, Style, model_colour, styles

VIEWS: dict[str, Callable[[Scene], list[Panel]]] = {
    "PDF": pooled.densities,
    "Exceedance": pooled.exceedances,
    "Quantiles": pooled.quantiles,
    "Return levels": whole.maxima,
    "Lags": pooled.lags,
    "Spectrum": whole.spectra,
    "Copying": whole.copying,
    "Records": whole.examples,
}
"""Each view is computed when it is called. One that does not apply to the data has no panels."""

__all__ = ["VIEWS", "Panel", "Scene", "Style", "model_colour", "preview", "styles"]
