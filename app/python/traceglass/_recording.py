"""Recording a call, or a block of code."""

import contextlib
import os
import threading
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, get_args

from traceglass._native import Error, Role, Session
from traceglass._progress import progress_line
from traceglass._trace import Trace

if TYPE_CHECKING:
    import torch

Values = Literal["all", "stats", "none"]
StrPath = str | os.PathLike[str]
T = TypeVar("T")

# The hooks are global, so a process records one program at a time.
_one_at_a_time = threading.Lock()


class Recording:
    """A recording, which lasts as long as its `with` block. `recording` makes one."""

    def __init__(self, title: str, path: StrPath | None, values: Values) -> None:
        if values not in get_args(Values):
            raise ValueError(f"values must be 'all', 'stats' or 'none', not {values!r}")
        self._options = title, path, values
        self._session: Session | None = None
        self._trace: Trace | None = None

    def __enter__(self) -> Self:
        import torch

        from traceglass._hooks import Hooks
        from traceglass._paths import choose_path
        from traceglass._scopes import Scopes

        title, path, values = self._options
        if not _one_at_a_time.acquire(blocking=False):
            raise Error(
                "another recording is running in this process; record one program at a time"
            )
        with contextlib.ExitStack() as stack:
            stack.callback(_one_at_a_time.release)
            self.path = choose_path(title, path)
            session = Session(self.path, title, f"PyTorch {torch.__version__}", values)
            self._scopes = Scopes(session)
            stack.enter_context(progress_line(session.step_count))
            stack.enter_context(Hooks(session, self._scopes).installed())
            self._hooks = stack.pop_all()
        self._session, self._process = session, os.getpid()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        from traceglass._failure import record_failure

        session, self._session = self._running(), None
        # The program's exception is kept out of the hooks' generators, which would alter it.
        self._hooks.close()
        if os.getpid() != self._process:
            return
        try:
            if error is not None:
                record_failure(session, error)
            session.finish(error is not None)
            self._trace = Trace(self.path)
            note = f"Traceglass recorded the run up to this error in {self.path}"
        except Error as failure:
            if error is None:
                raise
            note = f"Traceglass could not finish its trace: {failure}"
        if error is not None:
            with contextlib.suppress(AttributeError):  # A frozen dataclass takes no note.
                error.add_note(note)

    def input(self, value: T, name: str = "input") -> T:
        """Mark the tensors in `value` as inputs from here on, and return it."""
        return self._bind(Role.INPUT, value, name)

    def output(self, value: T, name: str = "out") -> T:
        """Mark the tensors in `value`, as they are now, as outputs, and return it."""
        return self._bind(Role.OUTPUT, value, name)

    def module(self, module: "torch.nn.Module") -> None:
        """Name scopes, parameters and buffers by their paths in `module`."""
        self._running()
        self._scopes.add(module)

    @property
    def trace(self) -> Trace:
        """The trace, once the block has ended."""
        if self._trace is None:
            raise Error("the trace is ready when the `with` block has ended")
        return self._trace

    def _running(self) -> Session:
        if self._session is None:
            raise Error("the recording has ended; call this inside the `with` block")
        return self._session

    def _bind(self, role: Role, value: T, name: str) -> T:
        from traceglass._structure import find_tensors

        session = self._running()
        for path, tensor in find_tensors(value, name):
            session.bind(role, path, tensor)
        return value


def recording(path: StrPath | None = None, *, values: Values = "all") -> Recording:
    """Record a block of code that is not one call. `path` and `values` are as for `record`."""
    return Recording("recording", path, values)


def record(
    fn: Callable[..., Any],
    args: Any = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    path: StrPath | None = None,
    values: Values = "all",
) -> Trace:
    """Call `fn(*args, **kwargs)` and record every step that it runs.

    Args:
        fn: A function or a module.
        args: A tuple or list of arguments. Anything else is the one argument.
        kwargs: Keyword arguments.
        path: The file to write, which may replace an earlier trace but never another file. The
            default is a new name in the current folder.
        values: Which contents to keep: "all"; "stats" for statistics and small tensors; "none".

    Returns:
        The trace, whose `result` is what `fn` returned. If `fn` raises, the trace ends in the
        failing step, and the same exception goes on with a note that names the file.
    """
    import torch

    from traceglass._scopes import class_name
    from traceglass._structure import name_arguments

    if not callable(fn):
        raise TypeError(f"fn must be a function or a module, not {type(fn).__name__}")
    args = tuple(args) if isinstance(args, tuple | list) else (args,)
    kwargs = dict(kwargs or {})
    owner = getattr(fn, "__self__", None) if not isinstance(fn, torch.nn.Module) else fn
    title = str(getattr(fn, "__name__", type(fn).__name__))

    with Recording(class_name(fn) if owner is fn else title, path, values) as block:
        if isinstance(owner, torch.nn.Module):
            block.module(owner)
        if owner is fn:
            block._scopes.set_root(fn)
        for name, argument in name_arguments(fn, args, kwargs):
            if isinstance(argument, torch.nn.Module):
                block.module(argument)
            block.input(argument, name)
        result = block.output(fn(*args, **kwargs))
    block.trace.result = result
    return block.trace
