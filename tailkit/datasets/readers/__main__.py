"""The other process of `trial`. A clean refusal passes, since the caller will meet it too."""

import sys
from contextlib import suppress

from tailkit.datasets.readers import opened
from tailkit.datasets.source import Source
from tailkit.errors import InputError

with suppress(InputError), opened(source := Source(sys.argv[1]), on_trial=True) as contents:
    contents.preview(source)
