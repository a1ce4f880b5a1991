"""The errors that tailkit shows to people, as opposed to its own faults."""


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the remedy."""
