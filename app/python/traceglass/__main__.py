"""`python -m traceglass run`: records one call of a module in an unmodified script."""

import argparse
import contextlib
import runpy
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import torch

from traceglass import Error, Trace, record
from traceglass._paths import choose_path
from traceglass._recording import Values
from traceglass._scopes import class_name


class _Interceptor:
    """Watches the calls of modules on the main thread, and records the one that was asked for."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.matches = 0
        self.trace: Trace | None = None
        self._options = options
        self._outermost: torch.nn.Module | None = None
        self._paths: dict[int, str] = {}
        self._is_done = False

    def call(self, run: Callable[..., Any], module: torch.nn.Module, args: Any, kwargs: Any) -> Any:
        if self._is_done or threading.current_thread() is not threading.main_thread():
            return run(module, *args, **kwargs)
        is_outermost = self._outermost is None
        if is_outermost:
            self._outermost = module
            self._paths = {id(each): path for path, each in module.named_modules()}
        try:
            wanted = self._options.module
            names = class_name(module), self._paths.get(id(module))
            if is_outermost if wanted is None else wanted in names:
                self.matches += 1
                if self.matches > self._options.call:
                    return self._record(module, args, kwargs)
            return run(module, *args, **kwargs)
        finally:
            if is_outermost:
                self._outermost = None

    def _record(self, module: torch.nn.Module, args: Any, kwargs: Any) -> Any:
        self._is_done = True
        options = self._options
        path = choose_path(class_name(module), options.output)
        try:
            return record(module, args, kwargs, path=path, values=options.values).result
        finally:
            with contextlib.suppress(Error):  # If there is no trace, `record` has raised why.
                self.trace = Trace(path)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m traceglass")
    run = parser.add_subparsers(required=True, metavar="run").add_parser(
        "run", help="run a script, and record one call of a module"
    )
    run.add_argument("-o", "--output", metavar="FILE", type=lambda text: Path(text).absolute())
    run.add_argument("--module", metavar="NAME", help="a class, or a path in the outermost module")
    run.add_argument("--call", metavar="N", type=int, default=0, help="which call, from 0")
    run.add_argument("--values", choices=get_args(Values), default="all")
    run.add_argument("script", type=Path)
    run.add_argument("args", nargs=argparse.REMAINDER)
    return parser


def _run_script(options: argparse.Namespace, interceptor: _Interceptor) -> None:
    run = torch.nn.Module.__call__

    def intercept(module: torch.nn.Module, /, *args: Any, **kwargs: Any) -> Any:
        return interceptor.call(run, module, args, kwargs)

    sys.argv = [str(options.script), *options.args]
    sys.path[0] = str(options.script.resolve().parent)
    torch.nn.Module.__call__ = intercept  # type: ignore[method-assign]
    try:
        runpy.run_path(str(options.script.absolute()), run_name="__main__")
    except SystemExit as request:
        if request.code not in (None, 0):
            raise
    finally:
        torch.nn.Module.__call__ = run  # type: ignore[method-assign]
        if interceptor.trace is not None:
            print(f"{interceptor.trace}\nThe trace is in {interceptor.trace.path}", file=sys.stderr)


def main() -> int:
    """Return 0 for a clean trace, 1 for findings, and 2 if nothing could be recorded."""
    options = _parser().parse_args()
    interceptor = _Interceptor(options)
    try:
        if not options.script.is_file():
            raise Error(f"cannot open {options.script}: it is not a file")
        _run_script(options, interceptor)
        if interceptor.trace is None:
            wanted = "an outermost module" if options.module is None else options.module
            raise Error(
                f"nothing was recorded: call {options.call} was asked for, counting from 0, "
                f"and the script called {wanted} {interceptor.matches} times"
            )
    except Error as error:
        print(f"traceglass: {error}", file=sys.stderr)
        return 2
    return int(any(finding.severity != "note" for finding in interceptor.trace.findings))


if __name__ == "__main__":
    sys.exit(main())
