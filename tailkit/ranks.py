"""This process's place among those that `torchrun` started, known without loading torch."""

import os


def world_size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1)) if "MASTER_ADDR" in os.environ else 1


def rank() -> int:
    return int(os.environ["RANK"]) if world_size() > 1 else 0
