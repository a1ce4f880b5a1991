"""The errors that tailkit shows to people, as opposed to its own faults."""


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the remedy."""


class TrainingError(RuntimeError):
    """A run that could not go on. The message names the cause; the last good checkpoint is kept."""
