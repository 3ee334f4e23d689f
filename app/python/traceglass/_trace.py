"""A finished trace."""

import functools
import json
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from traceglass._native import Error, TraceFile
from traceglass._results import Cause, Finding, Output, Replay
from traceglass._steps import Steps, Value, value_from


class Trace:
    """A recorded run. Printing it gives the report of `traceglass check`.

    Attributes:
        path: The file.
        result: What the recorded function returned; None for a trace that was opened.
        steps: Its steps, in order.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._file = TraceFile(path)
        self.path = Path(path).absolute()
        self.result: Any = None
        self.steps = Steps(self._file)

    def __str__(self) -> str:
        return self._file.report_text().rstrip("\n")

    def __repr__(self) -> str:
        return f"<Trace {str(self.path)!r} of {len(self.steps)} steps>"

    def __fspath__(self) -> str:
        return str(self.path)

    @functools.cached_property
    def _report(self) -> Any:
        return json.loads(self._file.report_json())

    @property
    def complete(self) -> bool:
        """False if the recording was cut short."""
        return bool(self._report["complete"])

    @property
    def outputs(self) -> list[Output]:
        """The verdict on each output."""
        return [Output(**fields) for fields in self._report["outputs"]]

    @property
    def findings(self) -> list[Finding]:
        """What was found, the gravest first."""
        return [
            Finding(**{**fields, "cause": fields["cause"] and Cause(**fields["cause"])})
            for fields in self._report["findings"]
        ]

    def value(self, ref: str) -> Value:
        """Return an input, parameter, buffer or output by its name, or any value by its id: `%12`."""
        return value_from(json.loads(self._file.value_json(ref)), self._file)

    def assert_clean(self) -> None:
        """Raise AssertionError with the report if there is an error or a warning."""
        __tracebackhide__ = True
        if not self._file.is_clean():
            raise AssertionError(f"{self.path} is not clean:\n{self}")

    def replay(self, set: Mapping[str, Any] | None = None, *, threads: int | None = None) -> Replay:
        """Run the trace on the embedded engine, with arrays or tensors for the values in `set`."""
        replacements = []
        for ref, contents in (set or {}).items():
            array = _as_array(contents)
            replacements.append((ref, array.dtype.name, array.shape, array.tobytes()))
        fields, report, outputs = self._file.replay(replacements, threads)
        arrays = [None if output is None else np.asarray(output) for output in outputs]
        return Replay(**json.loads(fields), outputs=arrays, report=report.rstrip("\n"))

    def show(self) -> None:
        """Open the trace in the window, and return while it stays open."""
        folders = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        window = shutil.which("traceglass-gui", path=folders)
        if window is None:
            raise Error(
                "the window, traceglass-gui, is not on the PATH; "
                "`./dev run FILE` in a checkout of Traceglass builds and opens it"
            )
        subprocess.Popen([window, self.path], stdin=subprocess.DEVNULL, start_new_session=True)


def _as_array(contents: Any) -> np.ndarray[Any, Any]:
    if hasattr(contents, "detach"):
        # NumPy has no bfloat16, and float32 holds it exactly.
        is_narrow = contents.is_floating_point() and contents.element_size() < 4
        contents = (contents.float() if is_narrow else contents).numpy(force=True)
    array = np.asarray(contents)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def open(path: str | os.PathLike[str]) -> Trace:
    """Open a trace. Raises `traceglass.Error` if the file is missing or is no trace."""
    return Trace(path)
