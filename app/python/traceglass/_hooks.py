"""The hooks through which PyTorch reports to a recording.

A function mode would see the methods that escape, but it switches off fast paths and so changes
results. The few such methods are wrapped instead.
"""

import concurrent.futures
import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.nn.modules import module as torch_module
from torch.utils._python_dispatch import TorchDispatchMode

from traceglass import _operators
from traceglass._native import Exit, Session
from traceglass._scopes import Scopes

_EXITS = {
    "item": Exit.NUMBER,
    "__int__": Exit.NUMBER,
    "__float__": Exit.NUMBER,
    "__complex__": Exit.NUMBER,
    "__index__": Exit.NUMBER,
    "__bool__": Exit.TRUTH,
    "is_nonzero": Exit.TRUTH,
    "tolist": Exit.LIST,
    "numpy": Exit.ARRAY,
    "__dlpack__": Exit.ARRAY,
    "data_ptr": Exit.POINTER,
    "__reduce_ex__": Exit.SAVE,
    "__repr__": Exit.DISPLAY,
    "__format__": Exit.DISPLAY,
}
# They write every element through a Python function, and dispatch nothing.
_UNDISPATCHED_WRITES = ("apply_", "map_", "map2_")

_Method = Callable[..., Any]


class Hooks(TorchDispatchMode):
    """A dispatch mode, with the hooks that report what it cannot see."""

    supports_higher_order_operators = True

    def __init__(self, session: Session, scopes: Scopes) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._session = session
        self._scopes = scopes
        self._dispatch: _Method = session.dispatch
        self._thread: int | None = threading.get_ident()
        session.set_describer(lambda func: _operators.describe(func, self))

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        # The default imports the compiler, and adds three calls to every step.
        return False

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        # A tensor that only wraps others runs its own code first, whose steps then arrive here.
        if types and any(hasattr(each, "__tensor_flatten__") for each in types):
            return NotImplemented
        return self._dispatch(func, args, kwargs)

    @contextlib.contextmanager
    def installed(self) -> Iterator[None]:
        """Put all hooks in place, and take them away afterwards whatever was raised."""
        with contextlib.ExitStack() as stack:
            stack.callback(self._detach)
            _installed.append(self)
            stack.callback(_installed.remove, self)
            for name, exit in _EXITS.items():
                stack.enter_context(_wrapped(torch.Tensor, name, self._escape(name, exit)))
            for name in _UNDISPATCHED_WRITES:
                stack.enter_context(_wrapped(torch.Tensor, name, self._write(name)))
            stack.enter_context(_replaced(torch.Tensor, "data", self._data_property()))
            for script in (torch.jit.ScriptFunction, torch.ScriptMethod):
                stack.enter_context(_wrapped(script, "__call__", self._run_script))
            stack.enter_context(_wrapped(threading.Thread, "start", self._hand_off))
            executor = concurrent.futures.ThreadPoolExecutor
            stack.enter_context(_wrapped(executor, "submit", self._hand_off))
            stack.enter_context(torch_module.register_module_forward_pre_hook(self._enter_module))
            stack.enter_context(
                torch_module.register_module_forward_hook(self._leave_module, always_call=True)
            )
            if "torch._dynamo" in sys.modules:
                # Otherwise a compiled function would stay uncompiled after the recording.
                stack.enter_context(torch.compiler.set_stance("force_eager"))
            # A cast from before the recording would look like a captured tensor.
            torch.clear_autocast_cache()
            with self:
                yield

    def abandon(self) -> None:
        """Leave the recording to the parent of this forked process."""
        self._session.abandon()
        self._detach()

    def _detach(self) -> None:
        # The program may still hold a wrapped method, and a forked child is still in the mode.
        self._thread = None
        self._dispatch = lambda func, args, kwargs: func(*args, **(kwargs or {}))

    def _is_recording(self) -> bool:
        return threading.get_ident() == self._thread

    def _escape(self, name: str, exit: Exit) -> _Method:
        op = f"Tensor.{name}"
        return lambda method, args, kwargs: (
            self._session.escape(exit, op, _inside_transforms(args[0]), method, args, kwargs)
            if self._is_recording()
            else method(*args, **kwargs)
        )

    def _write(self, name: str) -> _Method:
        method = getattr(torch.Tensor, name)
        write = _operators.Operator(method, f"Tensor.{name}", parameters=(("self", "update"),))
        return lambda method, args, kwargs: (
            self._dispatch(write, args, kwargs) if self._is_recording() else method(*args, **kwargs)
        )

    def _data_property(self) -> property:
        data = vars(torch._C.TensorBase)["data"]

        def assign(tensor: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
            data.__set__(tensor, other)
            return tensor

        step = _operators.Operator(assign, "Tensor.data", "", (("self", "shape"), ("data", "view")))

        def set_data(tensor: torch.Tensor, other: torch.Tensor) -> None:
            if self._is_recording():
                self._dispatch(step, (tensor, other), None)
            else:
                assign(tensor, other)

        return property(data.__get__, set_data)

    def _run_script(self, method: _Method, args: Any, kwargs: Any) -> Any:
        if not self._is_recording():
            return method(*args, **kwargs)
        self._session.add_caveat("TorchScript reports no submodules, lines or tolist() calls")
        self._session.count_script_calls(1)
        try:
            return method(*args, **kwargs)
        finally:
            self._session.count_script_calls(-1)

    def _hand_off(self, method: _Method, args: Any, kwargs: Any) -> Any:
        if self._is_recording():
            self._session.hand_to_thread()
            self._session.add_caveat("the program used other threads, whose steps are not recorded")
        return method(*args, **kwargs)

    def _enter_module(self, module: torch.nn.Module, args: object) -> None:
        if self._is_recording():
            self._scopes.enter(module)

    def _leave_module(self, module: torch.nn.Module, args: object, result: object) -> None:
        if self._is_recording():
            self._scopes.leave(module, result)


def _inside_transforms(tensor: torch.Tensor) -> torch.Tensor:
    """Return the tensor that steps see, which `torch.func` hands to the program wrapped."""
    while torch._C._functorch.is_functorch_wrapped_tensor(tensor):
        tensor = torch._C._functorch.get_unwrapped(tensor)
    return tensor


def _wrapped(owner: type, name: str, around: _Method) -> contextlib.AbstractContextManager[None]:
    """Send the calls of a method through `around(method, args, kwargs)`."""
    method = getattr(owner, name)

    @functools.wraps(method)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(method, args, kwargs)

    return _replaced(owner, name, wrapper)


@contextlib.contextmanager
def _replaced(owner: type, name: str, member: object) -> Iterator[None]:
    own = vars(owner).get(name)
    setattr(owner, name, member)
    try:
        yield
    finally:
        if own is None:
            delattr(owner, name)
        else:
            setattr(owner, name, own)


def _note_fork() -> None:
    for hooks in _installed:
        if hooks._is_recording():
            hooks._session.add_caveat("the program forked processes, whose steps are not recorded")


def _abandon_all() -> None:
    for hooks in _installed:
        hooks.abandon()


_installed: list[Hooks] = []
os.register_at_fork(before=_note_fork, after_in_child=_abandon_all)
