"""Where the work runs: on which device, and on which of the processes that `torchrun` started."""

import atexit
import os
from typing import Any

import torch
from torch import Tensor, distributed

from tailkit.ranks import rank, world_size


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("mps" if torch.backends.mps.is_available() and world_size() == 1 else "cpu")


def roominess(device: torch.device) -> int:
    """How many times a CPU's batch to work on at once. Small batches leave a GPU waiting for Python."""
    if device.type != "cuda":
        return 1
    return min(max(torch.cuda.get_device_properties(device).total_memory // 2**31, 1), 32)


def sum_over_ranks(tensors: list[Tensor]) -> None:
    """Replace each tensor by its sum over all processes, in one exchange."""
    if _connected():
        joined = torch.cat([tensor.flatten() for tensor in tensors])
        distributed.all_reduce(joined)
        for tensor, total in zip(tensors, joined.split([tensor.numel() for tensor in tensors]), strict=True):
            tensor.copy_(total.view(tensor.shape))


def from_all_ranks[Value](value: Value) -> list[Value]:
    """Every process's array or number, by rank. The shapes must agree."""
    if not _connected():
        return [value]
    mine = torch.as_tensor(value).to(best_device()).contiguous()
    gathered: list[Any] = [torch.empty_like(mine) for _ in range(world_size())]
    distributed.all_gather(gathered, mine)
    return [tensor.cpu().numpy() if tensor.ndim else tensor.item() for tensor in gathered]


def _connected() -> bool:
    if world_size() > 1 and not distributed.is_initialized():
        if (device := best_device()).type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", rank=rank())
        atexit.register(distributed.destroy_process_group)
    return world_size() > 1
