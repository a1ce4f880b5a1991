"""How large a network, a batch and a step should be for records of a given shape."""

import math

from tailkit.diffusion.conditioning import SHORTEST_SERIES
from tailkit.diffusion.networks import Architecture
from tailkit.diffusion.settings import Settings

type Shape = tuple[int, int, int]
"""One record as the network sees it: channels × height × width."""

_CROP_PATCHES = 128


def record_shape(length: int, channels: int, settings: Settings) -> Shape:
    if settings.image_width is None:
        return channels, 1, length
    return channels, length // settings.image_width, settings.image_width


def choose_architecture(shape: Shape, settings: Settings) -> Architecture:
    _, height, width = shape
    if settings.network == "thesis":
        return Architecture((128, 128, 256, 384, 512), blocks=3, attention=2, classic=True, embedding=512)
    if height > 1 and 16 * 16 < math.prod(shape) <= 32 * 32:
        return Architecture((48, 64), patch=4)
    if height > 1:
        return Architecture((32, 48, 64), patch=2)
    if math.prod(shape) <= 3:
        return Architecture((48,), blocks=2, flat=True, embedding=16, octaves=3)
    if width < SHORTEST_SERIES:
        return Architecture((64,), blocks=4, flat=True, embedding=32)
    if width < 64:
        return Architecture((48, 48), stride=4, embedding=32)
    patch = 2 if width <= 256 else 4 if width <= 768 else 8 if width <= 4096 else 16
    return Architecture((32, 48, 48), patch=patch, stride=4, embedding=32)


def crop_length(shape: Shape, architecture: Architecture, settings: Settings) -> int:
    """Samples in a training example. Random crops show the network each event at many alignments."""
    _, height, width = shape
    if height > 1 or architecture.flat or architecture.classic:
        return width
    if settings.model == "auto" and width >= 4 * architecture.coarsest:
        width -= architecture.coarsest
    return min(width, max(_CROP_PATCHES * architecture.patch, 256))


def batch_size(shape: Shape, architecture: Architecture, crop: int) -> int:
    if architecture.flat:
        return 1024
    return 32 if shape[1] > 1 else min(max(2048 * architecture.patch // crop, 16), 128)


def records_at_once(shape: Shape, architecture: Architecture, width: int, budget: int) -> int:
    """How many records of this width keep the first level's activations within `budget` values."""
    positions = 1 if architecture.flat else math.ceil(width / architecture.patch) * shape[1]
    depth = 8 if architecture.classic else 1
    return max(1, budget // (positions * architecture.widths[0] * depth))
