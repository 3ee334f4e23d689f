"""Verdicts, findings and replays, with the fields of the command line's JSON."""

from dataclasses import dataclass, field
from typing import Any

import numpy.typing as npt


@dataclass(frozen=True)
class Output:
    """The verdict on one output."""

    path: str
    type: str
    depends: str
    inputs: list[str]


@dataclass(frozen=True)
class Cause:
    """The escape, overwrite or captured tensor behind a dead output."""

    step: int | None
    file: str | None
    line: int | None
    kind: str
    certain: bool
    message: str


@dataclass(frozen=True)
class Finding:
    """One fault or piece of advice, and the line to blame."""

    kind: str
    severity: str
    message: str
    output: str | None
    step: int | None
    file: str | None
    line: int | None
    cause: Cause | None
    count: int
    detail: str
    help: str


@dataclass(frozen=True)
class Replay:
    """A run of a trace on the embedded engine. An output is None if it was unavailable."""

    steps: int
    computed: int
    reused: int
    unavailable: int
    mismatches: list[dict[str, Any]]
    broken: list[dict[str, Any]]
    gaps: list[dict[str, Any]]
    seconds: float
    outputs: list[npt.NDArray[Any] | None] = field(repr=False)
    report: str = field(repr=False)

    def __str__(self) -> str:
        return self.report
