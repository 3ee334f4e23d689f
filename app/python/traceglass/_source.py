"""Whose code a frame runs, and which of its source goes into the trace."""

import functools
import itertools
import linecache
import os
import sys
import sysconfig
from types import CodeType
from typing import Literal

Owner = Literal["traceglass", "torch", "library", "user"]
Position = tuple[int | None, int | None, int | None, int | None]


def _is_in_package(file: str, package: str) -> bool:
    folders = getattr(sys.modules.get(package), "__path__", ())
    return any(file.startswith(folder + os.sep) for folder in folders)


@functools.cache
def owner_of(file: str) -> Owner:
    """Tell the user's code from that of Traceglass, PyTorch, NumPy and the standard library."""
    if _is_in_package(file, "traceglass"):
        return "traceglass"
    if _is_in_package(file, "torch"):
        return "torch"
    is_standard = file.startswith((sysconfig.get_path("stdlib") + os.sep, "<frozen "))
    if _is_in_package(file, "numpy") or (is_standard and "-packages" + os.sep not in file):
        return "library"
    return "user"


def position_at(code: CodeType, offset: int) -> Position:
    """Return the first line, last line, first column and last column of an instruction."""
    return next(itertools.islice(code.co_positions(), max(offset, 0) // 2, None))


def lines_to_keep(code: CodeType, offset: int) -> list[tuple[int, str]]:
    """Return a function's numbered lines or, at a module's top level, those of one instruction."""
    if code.co_name == "<module>":
        first, last, _, _ = position_at(code, offset)
    else:
        first = code.co_firstlineno
        last = max(position[1] or 0 for position in code.co_positions())
    if not first or not last:
        return []
    linecache.checkcache(code.co_filename)
    lines = linecache.getlines(code.co_filename)[first - 1 : last]
    return [(number, line.rstrip("\r\n")) for number, line in enumerate(lines, first)]
