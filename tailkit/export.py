"""Tables as CSV."""

import csv
import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def csv_text(columns: Mapping[str, ArrayLike]) -> str:
    """A table in which no text cell can run as a spreadsheet formula."""
    text = io.StringIO()
    cells = [np.asarray(column, dtype=object).tolist() for column in columns.values()]
    rows = [columns, *zip(*cells, strict=True)]
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
