"""The C++ half of the package."""

import enum
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import CodeType
from typing import Any

from traceglass._failure import Operand
from traceglass._operators import Operator

class Error(Exception):
    """Something could not be done; the message names the cause."""

class Role(enum.Enum):
    INPUT = ...
    PARAMETER = ...
    BUFFER = ...
    OUTPUT = ...

class Exit(enum.Enum):
    """How a method of a tensor lets data out."""

    NUMBER = ...
    TRUTH = ...
    LIST = ...
    ARRAY = ...
    POINTER = ...
    SAVE = ...
    DISPLAY = ...

class Session:
    """One recording."""

    def __init__(
        self, path: str | os.PathLike[str], title: str, producer: str, values: str, /
    ) -> None: ...
    def set_describer(self, describe: Callable[[Any], Operator], /) -> None:
        """Set what describes each operator, once, before its first step."""

    def dispatch(self, func: object, args: tuple[Any, ...], kwargs: dict[str, Any] | None) -> Any:
        """Run an operator and record it."""

    def escape(
        self,
        exit: Exit,
        op: str,
        tensor: object,
        method: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        /,
    ) -> Any:
        """Run a method that lets the data of `tensor` out, and record it as one step."""

    def bind(self, role: Role, name: str, tensor: object, /) -> None:
        """Name a tensor as it is now."""

    def name_state(self, role: Role, name: str, tensor: object, /) -> None:
        """Name a parameter or buffer from its first use on."""

    def enter_scope(self, name: str, type: str, /) -> None: ...
    def leave_scope(self, result: object) -> None: ...
    def note_unwinding(self) -> None:
        """Note that a new exception is leaving the current scope."""

    def note_unseen_work(self) -> None:
        """Note that tensors may now come from code that cannot be recorded."""

    def count_script_calls(self, change: int, /) -> None:
        """Note that TorchScript was entered, with 1, or left, with -1."""

    def hand_to_thread(self) -> None:
        """Note that another thread may now make tensors, and write those made so far."""

    def add_caveat(self, text: str, /) -> None:
        """State in the trace something that could not be seen."""

    def step_count(self) -> int: ...
    def last_error(self) -> BaseException | None:
        """Return what the last failed step raised."""

    def add_raise(
        self,
        stack: Sequence[tuple[CodeType, int]],
        op: str,
        operands: Iterable[Operand],
        error: BaseException,
        /,
    ) -> None:
        """Record a failed step for an exception that no operator raised."""

    def finish(self, raised: bool, /) -> None:
        """Close the file. With `raised`, the last failed step is what ended the run."""

    def abandon(self) -> None:
        """Never destroy this object: in a forked child, its thread and file are the parent's."""

def claim_trace_path(title: str, /) -> Path:
    """Create an empty file under a new name in the current folder."""

class Array:
    """Contents that `numpy.asarray` accepts."""

class TraceFile:
    """A trace, opened for reading."""

    def __init__(self, path: str | os.PathLike[str], /) -> None: ...
    def step_count(self) -> int: ...
    def report_of_faults(self, ignored: Sequence[str], /) -> str | None:
        """Return the report without the ignored findings, or None if it is then clean."""

    def report_text(self) -> str: ...
    def report_json(self) -> str: ...
    def step_json(self, index: int, /) -> str: ...
    def value_json(self, ref: str, /) -> str: ...
    def read(self, ref: str, /) -> Array: ...
    def replay(
        self,
        replacements: Iterable[tuple[str, str, tuple[int, ...], bytes]],
        threads: int | None,
    ) -> tuple[str, str, list[Array | None]]:
        """Return the report as JSON and as text, and the outputs."""
