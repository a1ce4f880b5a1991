"""The networks. They take records × channels × height × width, and a record is an image one row high."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Architecture:
    """A network's shape. It is stored with each run.

    Attributes:
        widths: channels at each level of the U-Net. With `flat`, the one width of a perceptron.
        patch: samples, or pixels a side, that the first level takes as one position.
        stride: by how much each level is shorter than the one above.
        blocks: residual blocks on the way down each level.
        attention: how many of the deepest levels have self-attention.
        classic: the U-Net of Dhariwal and Nichol (2021), with group normalisation and a skip for every
            block. Without it nothing is normalised, so the output can grow in step with an extreme input.
        embedding: the size of the code for the noise level and the labels.
        octaves: with `flat`, at how many frequencies the perceptron also sees each input's sine and cosine.
            With them it learns sharp clusters in far fewer steps.
    """

    widths: tuple[int, ...]
    patch: int = 1
    stride: int = 2
    blocks: int = 1
    attention: int = 0
    classic: bool = False
    flat: bool = False
    embedding: int = 64
    octaves: int = 0

    @property
    def coarsest(self) -> int:
        """Samples in one position of the deepest level."""
        return self.patch * self.stride ** (len(self.widths) - 1)


class Embedding(nn.Module):
    """Codes the logarithm of the noise-to-signal ratio, and each record's labels."""

    def __init__(self, size: int, labels: int) -> None:
        super().__init__()
        self.frequencies = nn.Buffer(torch.logspace(-3, 2, 8, base=2), persistent=False)
        self.layers = nn.Sequential(nn.Linear(16 + labels, size), nn.SiLU(), nn.Linear(size, size), nn.SiLU())

    def forward(self, log_ratio: Tensor, labels: Tensor) -> Tensor:
        phases = log_ratio[:, None] * self.frequencies
        code = torch.cat([phases.sin(), phases.cos()], dim=1)
        if labels.shape[1]:
            code = torch.cat([code.expand(len(labels), -1), labels], dim=1)
        return self.layers(code)


class Perceptron(nn.Module):
    """For records of a few samples, such as points in the plane."""

    def __init__(self, architecture: Architecture, size: int) -> None:
        super().__init__()
        width, blocks = architecture.widths[0], range(architecture.blocks)
        self.frequencies = nn.Buffer(2.0 ** torch.arange(1, architecture.octaves + 1), persistent=False)
        self.first = nn.Linear(size * (1 + 2 * architecture.octaves), width)
        self.modulations = nn.Linear(architecture.embedding, 2 * width * architecture.blocks)
        self.inner = nn.ModuleList(nn.Linear(width, width) for _ in blocks)
        self.outer = nn.ModuleList(nn.Linear(width, width) for _ in blocks)
        self.last = _zeroed(nn.Linear(width, size))

    def forward(self, x: Tensor, code: Tensor, position: Tensor) -> Tensor:
        phases = (self.frequencies[:, None] * x.flatten(1)[:, None]).flatten(1)
        h = self.first(torch.cat([x.flatten(1), phases.sin(), phases.cos()], dim=1))
        modulations = iter(self.modulations(code).split(h.shape[1], dim=1))
        for inner, outer in zip(self.inner, self.outer, strict=True):
            gain, shift = next(modulations), next(modulations)
            h = h + outer(functional.silu(torch.addcmul(shift, inner(h), 1 + gain)))
        return self.last(h).reshape(x.shape)


class UNet(nn.Module):
    """For records or images of any size. `position` says where in its record each column of `x` lies."""

    def __init__(self, architecture: Architecture, channels: int, image: bool) -> None:
        super().__init__()
        layers, width, patch = _Layers(architecture, image), architecture.widths[0], architecture.patch
        self.multiple = layers.extent(architecture.coarsest)
        self.patch = layers.extent(patch)
        self.first = layers.convolution(channels * math.prod(self.patch) + 1, width)
        self.levels = _Level(layers, 0, width)
        self.norm = nn.Sequential(layers.norm(width), nn.SiLU()) if architecture.classic else nn.Identity()
        self.last = _zeroed(layers.convolution(width, channels * math.prod(self.patch)))
        self.direct = _zeroed(nn.Linear(architecture.embedding, channels))

    def forward(self, x: Tensor, code: Tensor, position: Tensor) -> Tensor:
        height, length = x.shape[2:]
        padding = (0, -length % self.multiple[1], 0, -height % self.multiple[0])
        patches = _fold(functional.pad(x, padding), self.patch)
        where = functional.pad(position, padding[:2])[:, None, None, :: self.patch[1]]
        h = torch.cat([patches, where.expand(len(x), 1, *patches.shape[2:])], dim=1)
        h = self.levels(self.first(h.contiguous(memory_format=torch.channels_last)), code)
        output = _unfold(self.last(self.norm(h)), self.patch)[:, :, :height, :length]
        return torch.addcmul(output, self.direct(code)[:, :, None, None], x)


@dataclass(frozen=True)
class _Layers:
    """Makes layers that act along a record, or over an image."""

    architecture: Architecture
    image: bool

    def extent(self, size: int) -> tuple[int, int]:
        return (size if self.image else 1, size)

    def convolution(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Conv2d:
        padding = (size // 2 * self.image, size // 2)
        return nn.Conv2d(inputs, outputs, self.extent(size), self.extent(stride), padding)

    def norm(self, width: int) -> nn.Module:
        return nn.GroupNorm(32, width) if self.architecture.classic else nn.Identity()


class _Block(nn.Module):
    """A residual block that the code scales and shifts, with self-attention after it if asked."""

    def __init__(self, layers: _Layers, inputs: int, width: int, attends: bool = False) -> None:
        super().__init__()
        classic = layers.architecture.classic
        self.entry = nn.Sequential(layers.norm(inputs), nn.SiLU()) if classic else nn.Identity()
        self.inner = nn.Sequential(layers.convolution(inputs, width), layers.norm(width))
        self.modulation = nn.Linear(layers.architecture.embedding, 2 * width)
        self.outer = layers.convolution(width, width, 3 if classic or layers.image else 1)
        self.shortcut = nn.Identity() if inputs == width else layers.convolution(inputs, width, 1)
        self.attention = _Attention(layers, width) if attends else nn.Identity()

    def forward(self, h: Tensor, code: Tensor) -> Tensor:
        gain, shift = self.modulation(code)[:, :, None, None].chunk(2, dim=1)
        hidden = self.inner(self.entry(h))
        # Sampling is a fifth quicker in place, and training needs the values that this would overwrite.
        in_place = not torch.is_grad_enabled()
        hidden = torch.addcmul(shift, hidden, 1 + gain, out=hidden if in_place else None)
        update = self.outer(functional.silu(hidden, in_place))
        return self.attention(update.add_(self.shortcut(h)))


class _Attention(nn.Module):
    def __init__(self, layers: _Layers, width: int) -> None:
        super().__init__()
        self.norm = layers.norm(width)
        self.heads = nn.MultiheadAttention(width, 4, batch_first=True)
        _zeroed(self.heads.out_proj)

    def forward(self, h: Tensor) -> Tensor:
        tokens = self.norm(h).flatten(2).mT
        return h + self.heads(tokens, tokens, tokens, need_weights=False)[0].mT.reshape(h.shape)


class _Level(nn.Module):
    """One level of the U-Net with all those below it."""

    def __init__(self, layers: _Layers, depth: int, inputs: int) -> None:
        super().__init__()
        plan = layers.architecture
        width, levels_below = plan.widths[depth], len(plan.widths) - 1 - depth
        attends = levels_below < plan.attention
        self.classic, self.stride = plan.classic, layers.extent(plan.stride)
        skips = [inputs] + [width] * plan.blocks
        self.down = nn.ModuleList(_Block(layers, skip, width, attends) for skip in skips[:-1])
        returned = plan.widths[depth + 1] if levels_below and plan.classic else width
        self.below = None
        if levels_below and plan.classic:
            self.shrink = layers.convolution(width, width, stride=plan.stride)
            self.below = _Level(layers, depth + 1, width)
            self.grow = layers.convolution(returned, returned)
        elif levels_below:
            folded, deeper = width * math.prod(self.stride), plan.widths[depth + 1]
            self.shrink = layers.convolution(folded, deeper, 1)
            self.below = _Level(layers, depth + 1, deeper)
            self.grow = layers.convolution(deeper, folded, 1)
        self.middle = nn.ModuleList(
            [_Block(layers, width, width, True), _Block(layers, width, width)]
            if plan.classic and not levels_below
            else []
        )
        joined = [a + b for a, b in zip([returned, *skips[1:]], skips[::-1], strict=True)]
        self.up = nn.ModuleList(
            _Block(layers, size, width, attends) for size in (joined if plan.classic else skips[1:])
        )

    def forward(self, h: Tensor, code: Tensor) -> Tensor:
        skips = [h]
        for block in self.down:
            skips.append(h := block(h, code))
        if self.below and self.classic:
            h = self.grow(functional.interpolate(self.below(self.shrink(h), code), scale_factor=self.stride))
        elif self.below:
            h = h + _unfold(self.grow(self.below(self.shrink(_fold(h, self.stride)), code)), self.stride)
        for block in self.middle:
            h = block(h, code)
        for block in self.up:
            h = block(torch.cat([h, skips.pop()], dim=1) if self.classic else h, code)
        return h


def _fold(h: Tensor, patch: tuple[int, int]) -> Tensor:
    """Move each patch into the channels. For records stored channels last, no value moves."""
    count, channels, height, _ = h.shape
    cells = h.permute(0, 2, 3, 1).reshape(count, height // patch[0], patch[0], -1, patch[1] * channels)
    return cells.transpose(2, 3).flatten(3).permute(0, 3, 1, 2)


def _unfold(h: Tensor, patch: tuple[int, int]) -> Tensor:
    count, _, height, length = h.shape
    cells = h.permute(0, 2, 3, 1).unflatten(3, (patch[0], -1)).transpose(2, 3)
    return cells.reshape(count, height * patch[0], length * patch[1], -1).permute(0, 3, 1, 2)


def _zeroed[Layer: nn.Module](layer: Layer) -> Layer:
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
