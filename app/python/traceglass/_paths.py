"""Where a recording is written."""

import os
import re
from pathlib import Path

import torch.distributed

from traceglass._native import claim_trace_path


def choose_path(title: str, path: str | os.PathLike[str] | None) -> Path:
    """Return `path` or a new name, in either case one that no other rank of the job writes."""
    rank = _rank()
    if path is None:
        return claim_trace_path(title if rank is None else f"{title}.rank{rank}")
    file = Path(path).absolute()
    if rank is None or rank in map(int, re.findall(r"[0-9]+", file.name)):
        return file
    return file.with_name(f"{file.stem}.rank{rank}{file.suffix}")


def _rank() -> int | None:
    """Return this process's rank in a job of several, as `torchrun` starts them."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank() if torch.distributed.get_world_size() > 1 else None
    rank, size = os.environ.get("RANK", ""), os.environ.get("WORLD_SIZE", "")
    return int(rank) if rank.isdecimal() and size.isdecimal() and int(size) > 1 else None
