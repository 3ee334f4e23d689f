"""What the schemas of PyTorch's operators declare."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch


@dataclass(frozen=True)
class Operator:
    """An operator, as the C++ recorder reads it."""

    run: Callable[..., Any]
    name: str
    overload: str = ""
    parameters: tuple[tuple[str, str], ...] = ()  # the name and access of each
    random: bool = False
    dynamic_shape: bool = False


def describe(func: Any) -> Operator:
    """Describe what a dispatch mode is called with."""
    if isinstance(func, Operator):
        return func
    if not isinstance(func, torch._ops.OpOverload):
        return Operator(func, f"higher_order::{func.name()}")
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


def _access(argument: Any, namespace: str) -> str:
    if argument.alias_info is None:
        return "read"
    if not argument.alias_info.is_write:
        return "view"
    # Only ATen promises that an `out` argument is overwritten whole.
    return "write" if argument.is_out and namespace == "aten" else "update"
