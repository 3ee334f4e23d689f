"""The steps and values of a trace, read when they are asked for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
import numpy.typing as npt

from traceglass._native import TraceFile


@dataclass(frozen=True)
class Value:
    """A tensor at one moment of the run."""

    id: int
    name: str
    type: str
    dtype: str
    shape: tuple[int, ...]
    step: int | None
    _file: TraceFile = field(repr=False, compare=False)

    def numpy(self) -> npt.NDArray[Any]:
        """Return a copy of its contents. bfloat16 and float8 come as float32."""
        return np.asarray(self._file.read(f"%{self.id}"))


@dataclass(frozen=True)
class Frame:
    """One entry of a backtrace."""

    function: str
    file: str
    line: int
    library: bool


@dataclass(frozen=True)
class Step:
    """One call that the program made. `file` and `line` are in the user's own code."""

    index: int
    kind: str
    op: str
    overload: str
    module: str | None
    file: str | None
    line: int | None
    inputs: list[Value] = field(repr=False)
    outputs: list[Value] = field(repr=False)
    arguments: dict[str, str] = field(repr=False)
    error: str | None = field(repr=False)
    backtrace: list[Frame] = field(repr=False)
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def value_from(fields: dict[str, Any], file: TraceFile) -> Value:
    """Make a value from its JSON."""
    return Value(**{**fields, "shape": tuple(fields["shape"]), "_file": file})


class Steps(Sequence[Step]):
    """The steps of a trace, in the order in which they ran."""

    def __init__(self, file: TraceFile) -> None:
        self._file = file

    def __len__(self) -> int:
        return self._file.step_count()

    def __repr__(self) -> str:
        return f"<{len(self)} steps>"

    @overload
    def __getitem__(self, index: int) -> Step: ...
    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...
    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no step {index}; the trace has {len(self)}")
        fields = json.loads(self._file.step_json(index % len(self)))
        fields["index"] = fields.pop("step")
        fields["backtrace"] = [Frame(**frame) for frame in fields["backtrace"]]
        for side in ("inputs", "outputs"):
            fields[side] = [value_from(value, self._file) for value in fields[side]]
        return Step(**fields)
