"""The trial that `require_harmless` runs. A clean refusal passes, since the caller will meet it too."""

import sys
from contextlib import suppress

from tailkit.datasets.readers import preview
from tailkit.datasets.source import Source
from tailkit.errors import InputError

with suppress(InputError):
    preview(Source(sys.argv[1]))
