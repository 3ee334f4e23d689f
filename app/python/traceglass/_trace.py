"""A finished trace."""

import functools
import html
import json
import os
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable, Mapping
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

    def _repr_html_(self) -> str:
        rows = [("output", "type", "depends on")]
        rows += [(o.path, o.type, ", ".join(o.inputs) or o.depends) for o in self.outputs]
        cells = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in rows)
        table = "".join(f"<tr>{row}</tr>" for row in cells)
        title = f"<b>{html.escape(self.path.name)}</b>, {len(self.steps)} steps"
        return f"<p>{title}</p><table>{table}</table><pre>{html.escape(str(self))}</pre>"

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
        """Return a value by its name, or by its id: `%12`."""
        return value_from(json.loads(self._file.value_json(ref)), self._file)

    def assert_clean(self, ignore: str | Iterable[str] = ()) -> None:
        """Raise AssertionError with the report if there is an error or a warning.

        Args:
            ignore: The findings to accept, each as `KIND[:FILE[:LINE]]`.
        """
        __tracebackhide__ = True
        report = self._file.report_of_faults([ignore] if isinstance(ignore, str) else list(ignore))
        if report is not None:
            raise AssertionError(f"{self.path} is not clean:\n{report.rstrip()}")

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
