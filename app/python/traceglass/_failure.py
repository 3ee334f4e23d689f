"""The failing step of an exception that no dispatched operator raised.

`reshape`, `matmul` and indexing check their arguments before the dispatcher is reached, and Python
code raises on its own. The operands are then the tensors that the failing expression names, which
are looked up without running any of the program's code.
"""

import ast
import inspect
import linecache
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType, FrameType

import torch

from traceglass._native import Session
from traceglass._source import Position, owner_of, position_at

_OPERATORS = {
    ast.MatMult: "matmul",
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
}


@dataclass(frozen=True)
class Operand:
    """A tensor, or else the instructions of one frame of the stack that made a temporary."""

    text: str
    tensor: torch.Tensor | None = None
    depth: int = 0
    offsets: tuple[int, ...] = ()


def error_text(error: BaseException) -> str:
    """Return `Type: message`."""
    try:
        message = str(error).strip()
    except Exception:  # An exception's `__str__` is the program's own code.
        message = ""
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def record_failure(session: Session, error: BaseException) -> None:
    """Make sure that the last failed step of the trace is the one that raised `error`."""
    earlier = session.last_error()
    frames = _frames_of(error)
    # TorchScript raises anew, around the operator's own message.
    is_scripted = earlier is not None and "TorchScript" in str(error) and str(earlier) in str(error)
    if earlier is error or is_scripted:
        return
    op, operands = None, []
    for depth, (frame, offset) in reversed(list(enumerate(frames))):
        if owner_of(frame.f_code.co_filename) == "traceglass":
            continue
        node = _node_at(frame.f_code, position_at(frame.f_code, offset))
        op = op or _op_name(node)
        operands = list(_operands(node, frame, depth)) if node else []
        if not operands and op == "raise":
            operands = list(_parameters(frame))
        if operands or owner_of(frame.f_code.co_filename) == "user":
            break
    unique = {operand.text: operand for operand in operands}
    stack = [(frame.f_code, offset) for frame, offset in frames]
    session.add_raise(stack, op or "raise", unique.values(), error)


def _frames_of(error: BaseException) -> list[tuple[FrameType, int]]:
    """Return the stack at the raise, outermost first, with the instruction of each frame."""
    frames = []
    entry = error.__traceback__
    if entry is not None and entry.tb_frame.f_back is not None:
        frames = [
            (frame, frame.f_lasti) for frame, _ in traceback.walk_stack(entry.tb_frame.f_back)
        ]
        frames.reverse()
    while entry is not None:
        frames.append((entry.tb_frame, entry.tb_lasti))
        entry = entry.tb_next
    return frames


def _position_of(node: ast.expr | ast.stmt) -> Position:
    return node.lineno, node.end_lineno, node.col_offset, node.end_col_offset


def _node_at(code: CodeType, position: Position) -> ast.AST | None:
    """Return the smallest expression or statement that covers an instruction."""
    first_line, last_line, first_column, last_column = position
    if first_line is None or first_column is None:
        return None
    try:
        tree = ast.parse("".join(linecache.getlines(code.co_filename)))
    except (SyntaxError, ValueError):  # A notebook's cell may hold more than Python.
        return None
    found = None
    for node in ast.walk(tree):  # Outer nodes come first.
        if (
            isinstance(node, ast.expr | ast.stmt)
            and (node.lineno, node.col_offset) <= (first_line, first_column)
            and (node.end_lineno, node.end_col_offset) >= (last_line, last_column)
        ):
            found = node
    return found


def _op_name(node: ast.AST | None) -> str:
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            return name
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            return _OPERATORS.get(type(op), "raise")
        case ast.Subscript():
            return "index"
    return "raise"


def _operands(node: ast.AST, frame: FrameType, depth: int) -> Iterator[Operand]:
    """Yield the tensors that go into `node`."""
    for part in ast.iter_child_nodes(node):
        value = _look_up(part, frame)
        if isinstance(value, torch.Tensor):
            yield Operand(ast.unparse(part), value)
        elif isinstance(value, list | tuple):
            for index, item in enumerate(value):
                if isinstance(item, torch.Tensor):
                    yield Operand(f"{ast.unparse(part)}[{index}]", item)
        elif _is_computed(part, node) and isinstance(part, ast.expr):
            span = _position_of(part)
            offsets = [2 * i for i, each in enumerate(frame.f_code.co_positions()) if each == span]
            yield Operand(ast.unparse(part), None, depth, tuple(offsets))
        elif not isinstance(part, ast.stmt | ast.Lambda):
            yield from _operands(part, frame, depth)


def _is_computed(part: ast.AST, parent: ast.AST) -> bool:
    """Tell whether `part` may be a tensor that steps made, and not a size or a message."""
    if isinstance(parent, ast.Raise | ast.Assert | ast.FormattedValue):
        return False
    return isinstance(part, ast.Call | ast.BinOp | ast.UnaryOp | ast.Subscript | ast.Compare)


def _look_up(node: ast.AST, frame: FrameType) -> object:
    """Return the value of a name, of its attribute or of its constant item, or else None."""
    match node:
        case ast.Name(id=name):
            return frame.f_locals.get(name, frame.f_globals.get(name))
        case ast.Attribute(value=inner, attr=name):
            owner = _look_up(inner, frame)
            if isinstance(owner, torch.nn.Module):
                return {**owner._buffers, **owner._parameters, **owner._modules, **vars(owner)}.get(
                    name
                )
            return inspect.getattr_static(owner, name, None)
        case ast.Subscript(value=inner, slice=ast.Constant(value=key)):
            owner = _look_up(inner, frame)
            if type(owner) in (list, tuple) and isinstance(owner, list | tuple):
                owner = dict(enumerate(owner))
            return dict.get(owner, key) if isinstance(owner, dict) else None
    return None


def _parameters(frame: FrameType) -> Iterator[Operand]:
    code = frame.f_code
    for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]:
        value = frame.f_locals.get(name)
        if isinstance(value, torch.Tensor):
            yield Operand(name, value)
