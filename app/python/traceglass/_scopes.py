"""Turning calls of modules into scopes, and naming their parameters and buffers."""

import collections
import sys
from collections.abc import Iterable

import torch

from traceglass._native import Role, Session
from traceglass._structure import find_tensors

_OPTIMIZED = "the oneDNN steps of a module that was optimized for inference cannot be seen"
_EXPORTED = "an exported graph has the lines of its generated code, not those of the original"
_COMPILED = "a compiled module was run eagerly, so its compiled kernels are not what was recorded"


class Scopes:
    """The hooks that run around every call of a module."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._names: dict[int, tuple[torch.nn.Module, str]] = {}
        self._taken: collections.Counter[str] = collections.Counter()
        self._open: list[torch.nn.Module] = []
        self._root: torch.nn.Module | None = None
        self._unwinding = sys.exception()

    def set_root(self, module: torch.nn.Module) -> None:
        """Make the module that is recorded the top level, and not a scope within it."""
        self._root = module

    def add(self, module: torch.nn.Module) -> None:
        """Name a module by its class, and all within it that has no name yet by its path."""
        if id(module) in self._names:
            return
        if isinstance(module, torch.jit.ScriptModule) and _is_optimized(module):
            self._session.note_unseen_work()
            self._session.add_caveat(_OPTIMIZED)
        for path, each in module.named_modules():
            # The wrapper that `torch.compile` returns is no part of the model's own names.
            path = ".".join(part for part in path.split(".") if part != "_orig_mod")
            if id(each) in self._names:
                continue
            name = path or class_name(each)
            self._taken[name] += 1
            count = self._taken[name]
            self._names[id(each)] = each, name if count == 1 else f"{name}#{count}"
            self._name_state(Role.PARAMETER, each.named_parameters(path, False, False))
            self._name_state(Role.BUFFER, each.named_buffers(path, False, False))
            self._note_limits(each)

    def _name_state(self, role: Role, tensors: Iterable[tuple[str, torch.Tensor]]) -> None:
        for name, tensor in tensors:
            for path, inner in find_tensors(tensor, name):
                self._session.name_state(role, path, inner)

    def _note_limits(self, module: torch.nn.Module) -> None:
        if isinstance(module, torch.fx.GraphModule):
            self._session.add_caveat(_EXPORTED)
        elif type(module).__name__ == "OptimizedModule" or module._compiled_call_impl is not None:
            self._session.add_caveat(_COMPILED)

    def enter(self, module: torch.nn.Module) -> None:
        """Start the scope of a call."""
        if module is not self._root:
            self.add(module)
            self._open.append(module)
            self._session.enter_scope(self._names[id(module)][1], class_name(module))

    def leave(self, module: torch.nn.Module, result: object) -> None:
        """End the scope of a call, which may be ending in an exception."""
        # Another hook may have raised before `enter` ran.
        if not self._open or self._open[-1] is not module:
            return
        error = sys.exception()
        if result is None and error is not None and error is not self._unwinding:
            self._unwinding = error
            self._session.note_unwinding()
        self._open.pop()
        self._session.leave_scope(result)


def _is_optimized(module: torch.jit.ScriptModule) -> bool:
    return "mkldnn" in str(getattr(module, "graph", "")).lower()


def class_name(module: torch.nn.Module) -> str:
    """Return the name of a module's class, or of the class that it was scripted from."""
    if isinstance(module, torch.jit.ScriptModule):
        return str(getattr(module, "original_name", "ScriptModule"))
    return type(module).__name__
