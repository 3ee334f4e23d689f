"""What the schemas of PyTorch's operators declare."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
_OWN_KERNELS = ("CPU", "CUDA", "MPS", "XPU", "CompositeExplicitAutograd")


@dataclass(frozen=True)
class Operator:
    """An operator, as the C++ recorder reads it."""

    run: Callable[..., Any]
    name: str
    overload: str = ""
    parameters: tuple[tuple[str, str], ...] = ()  # the name and access of each
    random: bool = False
    dynamic_shape: bool = False
    transparent: bool = False  # it is run and not recorded; the steps within it are


def describe(func: Any, mode: contextlib.AbstractContextManager[Any]) -> Operator:
    """Describe what `mode`, a dispatch mode, is called with."""
    if isinstance(func, Operator):
        return func
    if func is torch.ops.higher_order.cond:
        return _opened_up(_take_branch, mode)
    if not isinstance(func, torch._ops.OpOverload):
        return Operator(func, f"higher_order::{func.name()}")
    if func.namespace == "profiler":
        return Operator(func, "", transparent=True)
    if _is_composite(func):
        return _opened_up(functools.partial(func._op_dk, _COMPOSITE), mode)
    schema = func._schema
    return Operator(
        # A plain overload only passes its arguments on, at the cost of a Python call.
        run=func._op if type(func) is torch._ops.OpOverload else func,
        name=schema.name,
        overload=schema.overload_name,
        parameters=tuple((each.name, _access(each, func.namespace)) for each in schema.arguments),
        random=torch.Tag.nondeterministic_seeded in func.tags,
        dynamic_shape=torch.Tag.dynamic_output_shape in func.tags,
    )


def _is_composite(func: Any) -> bool:
    """Tell whether an operator is only other operators. It arrives whole under inference mode."""
    name, has_kernel = func.name(), torch._C._dispatch_has_kernel_for_dispatch_key
    return (
        torch._C._dispatch_has_kernel(name)
        and has_kernel(name, _COMPOSITE)
        and not any(has_kernel(name, key) for key in _OWN_KERNELS)
    )


def _opened_up(run: Callable[..., Any], mode: contextlib.AbstractContextManager[Any]) -> Operator:
    def run_in_mode(*args: Any, **kwargs: Any) -> Any:
        with mode:
            return run(*args, **kwargs)

    return Operator(run_in_mode, "", transparent=True)


def _take_branch(predicate: Any, if_true: Any, if_false: Any, operands: Any) -> Any:
    return (if_true if predicate else if_false)(*operands)


def _access(argument: Any, namespace: str) -> str:
    if argument.alias_info is None:
        return "read"
    if not argument.alias_info.is_write:
        return "view"
    # Only ATen promises that an `out` argument is overwritten whole.
    return "write" if argument.is_out and namespace == "aten" else "update"
