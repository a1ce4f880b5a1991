"""Where tailkit's own files and the user's files are."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the dashboard inside the package; a checkout has it beside the package.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
ASSETS = APP_FOLDER / "assets"


def home(subfolder: str) -> Path:
    """A folder under `$TAILKIT_HOME`, made on first use and closed to other accounts."""
    root = os.environ.get("TAILKIT_HOME") or user_data_path("tailkit", appauthor=False)
    folder = Path(root).expanduser().resolve() / subfolder
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
