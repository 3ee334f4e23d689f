"""Finding and naming the tensors inside arguments and results."""

import collections
import dataclasses
import inspect
import types
from collections.abc import Callable, ItemsView, Iterator, Mapping, Sequence, ValuesView
from typing import Any

import torch

_SEQUENCES = (tuple, list, collections.deque, set, frozenset, ValuesView, ItemsView)
_LEAVES = (
    str,
    bytes,
    int,
    float,
    type,
    types.NoneType,
    types.ModuleType,
    types.FunctionType,
    types.MethodType,
)


def name_arguments(
    fn: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> list[tuple[str, Any]]:
    """Pair each argument with the name of the parameter that takes it."""
    target = fn.forward if isinstance(fn, torch.nn.Module) else fn
    names, rest = _positional_names(target)
    named = list(zip(names, args, strict=False))
    named += [(f"{rest}[{i}]", extra) for i, extra in enumerate(args[len(names) :])]
    return named + list(kwargs.items())


def _positional_names(target: Any) -> tuple[list[str], str]:
    """Return the names of the positional parameters, and of the one that takes the rest."""
    if isinstance(target, torch.ScriptMethod | torch.jit.ScriptFunction):
        schema: Any = target.schema
        return [each.name for each in schema.arguments if each.name != "self"], "args"
    try:
        parameters = inspect.signature(target).parameters.values()
    except (TypeError, ValueError):  # PyTorch's built-in functions have no signature.
        return [], "args"
    names = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]
    return names, next((p.name for p in parameters if p.kind is p.VAR_POSITIONAL), "args")


def find_tensors(value: object, path: str) -> Iterator[tuple[str, torch.Tensor]]:
    """Yield each tensor inside `value` with its path, in order. Modules are not entered."""
    # A container may appear twice and is then listed twice. Any other object is entered once,
    # since its attributes may lead anywhere.
    entered: dict[int, object] = {}
    pending: list[tuple[object, Iterator[tuple[str, object]]]] = [(None, iter([(path, value)]))]
    while pending:
        try:
            where, item = next(pending[-1][1])
        except StopIteration:
            finished = pending.pop()[0]
            if isinstance(finished, (*_SEQUENCES, Mapping)) or dataclasses.is_dataclass(finished):
                del entered[id(finished)]
            continue
        if isinstance(item, torch.Tensor):
            yield from _unwrapped(item, where)
        elif id(item) not in entered and not isinstance(item, (*_LEAVES, torch.nn.Module)):
            entered[id(item)] = item
            pending.append((item, _parts(item, where)))


def _unwrapped(tensor: Any, path: str) -> Iterator[tuple[str, torch.Tensor]]:
    """Yield a tensor or, if it only wraps others, those."""
    if not hasattr(tensor, "__tensor_flatten__"):
        yield path, tensor
        return
    if hasattr(tensor, "trigger_wait"):  # The result of a collective may still be on its way.
        tensor.trigger_wait()
    inner = {name: getattr(tensor, name) for name in tensor.__tensor_flatten__()[0]}
    inner = {name: each for name, each in inner.items() if isinstance(each, torch.Tensor)}
    for name, each in inner.items():
        yield from _unwrapped(each, path if len(inner) == 1 else f"{path}.{name}")


def _parts(value: Any, path: str) -> Iterator[tuple[str, object]]:
    fields = _field_names(value)
    if fields is not None:
        return ((f"{path}.{name}", getattr(value, name, None)) for name in fields)
    if isinstance(value, Mapping):
        return ((f"{path}[{key!r}]", item) for key, item in value.items())
    if isinstance(value, _SEQUENCES):
        return ((f"{path}[{index}]", item) for index, item in enumerate(value))
    return ((f"{path}.{name}", item) for name, item in _attributes(value).items())


def _field_names(value: Any) -> Sequence[str] | None:
    """Return the fields of a dataclass, a named tuple or a result such as that of `sort`."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        # A Hugging Face output is also a dict, which may have been given more keys.
        keys: list[object] = list(value) if isinstance(value, dict) else []
        return names + [key for key in keys if isinstance(key, str) and key not in names]
    if isinstance(value, tuple):
        return getattr(value, "_fields", None) or getattr(value, "__match_args__", None)
    return None


def _attributes(value: object) -> dict[str, object]:
    attributes = dict(getattr(value, "__dict__", {}))
    for base in type(value).__mro__:
        for name, member in vars(base).items():
            if isinstance(member, types.MemberDescriptorType) and "__slots__" in vars(base):
                attributes[name] = getattr(value, name, None)
    if type(value).__module__.startswith("transformers."):
        # A cache keeps its length and the size of its window in tensors, beside its contents.
        return {name: item for name, item in attributes.items() if not _is_counter(item)}
    return attributes


def _is_counter(item: object) -> bool:
    return isinstance(item, torch.Tensor) and item.numel() == 1 and not item.is_floating_point()
