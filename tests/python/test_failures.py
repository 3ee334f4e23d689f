"""A run that raises leaves a finished trace that ends in the failing step with its operands."""

import dataclasses

import pytest
import torch
from torch import nn

import traceglass


class Broken(nn.Module):
    def __init__(self, fault):
        super().__init__()
        self.project = nn.Linear(4, 6)
        self.table = nn.Parameter(torch.ones(3, 7, 2))
        self.norm = nn.BatchNorm2d(6)
        self.fault = fault

    def forward(self, x):
        return self.fault(self, self.project(x))


def in_an_operator(self, h):
    return h + torch.ones(5)  # in_an_operator


def before_the_dispatcher(self, h):
    return h.flatten(3)  # before_the_dispatcher


def on_a_temporary(self, h):
    return torch.cat([h, h]).relu().flatten(3)  # on_a_temporary


def on_a_modules_result(self, h):
    return self.project(h[:, :4]).flatten(3)  # on_a_modules_result


def in_a_batched_product(self, h):
    stacked = h.view(2, 1, 6)
    return stacked @ self.table  # in_a_batched_product


def in_an_index(self, h):
    return h[0, 0, 0]  # in_an_index


def in_a_librarys_check(self, h):
    return self.norm(h)  # in_a_librarys_check


def in_the_programs_check(self, h):
    raise ValueError("expected five features")  # in_the_programs_check


def in_an_escape(self, h):
    return h if h > 0 else -h  # in_an_escape


def record_failure(fn, x):
    with pytest.raises(BaseException) as caught:
        traceglass.record(fn, x, path="failed.tgtrace")
    return caught.value, traceglass.open("failed.tgtrace")


@pytest.mark.parametrize(
    ("fault", "op", "shapes", "module"),
    [
        (in_an_operator, "aten::add", [(2, 6), (5,)], "1.0"),
        (before_the_dispatcher, "flatten", [(2, 6)], "1.0"),
        (on_a_temporary, "flatten", [(4, 6)], "1.0"),
        (on_a_modules_result, "flatten", [(2, 6)], "1.0"),
        (in_a_batched_product, "matmul", [(2, 1, 6), (3, 7, 2)], "1.0"),
        (in_an_index, "index", [(2, 6)], "1.0"),
        (in_a_librarys_check, "raise", [(2, 6)], "1.0.norm"),
        (in_the_programs_check, "raise", [(2, 6)], "1.0"),
        (in_an_escape, "Tensor.__bool__", [(2, 6)], "1.0"),
    ],
)
def test_trace_ends_in_the_failing_step(fault, op, shapes, module, line_of):
    model, x = nn.Sequential(nn.Tanh(), nn.Sequential(Broken(fault))), torch.randn(2, 4)
    with pytest.raises(Exception) as plain:
        model(x)
    error, trace = record_failure(model, x)

    assert (type(error), str(error)) == (plain.type, str(plain.value))
    assert str(trace.path) in error.__notes__[0]
    last = trace.steps[-1]
    assert (last.op, last.module) == (op, module)
    assert [operand.numpy().shape for operand in last.inputs] == shapes
    assert last.error == f"{plain.typename}: {plain.value}".strip()
    assert trace.complete
    assert trace.outputs == []
    assert [(f.kind, f.step, f.file, f.line) for f in trace.findings] == [
        ("exception", last.index, __file__, line_of(fault.__name__))
    ]


def test_the_very_same_exception_goes_on():
    interrupt = KeyboardInterrupt()

    def program(x):
        raise interrupt

    error, trace = record_failure(program, torch.ones(2))

    assert error is interrupt
    assert trace.steps[-1].error == "KeyboardInterrupt"


def test_an_exception_that_cannot_be_changed_goes_on():
    @dataclasses.dataclass(frozen=True)
    class RefusalError(Exception):
        code: int

    def program(x):
        raise RefusalError(7)

    error, trace = record_failure(program, torch.ones(2))

    assert error == RefusalError(7)
    assert trace.steps[-1].error.startswith("RefusalError")


def test_an_error_that_the_program_handles_is_no_finding():
    def program(x):
        try:
            return x.view(5)
        except RuntimeError:
            return x + 1

    trace = traceglass.record(program, torch.ones(2))

    assert "invalid for input of size 2" in trace.steps[0].error
    trace.assert_clean()


def test_an_error_that_is_raised_anew_is_blamed_where_that_happened(line_of):
    def program(x):
        try:
            return x.view(5)
        except RuntimeError as error:
            raise LookupError("no such layout") from error  # anew

    _, trace = record_failure(program, torch.ones(2))

    assert [(f.kind, f.line) for f in trace.findings] == [("exception", line_of("anew"))]


def test_the_report_shows_the_error_and_the_operands(cli):
    _, trace = record_failure(lambda x: x @ torch.ones(3, 1), torch.full((1, 2), 0.5))
    done = cli("check", trace.path)

    assert done.returncode == 1
    assert "RuntimeError: mat1 and mat2 shapes cannot be multiplied (1x2 and 3x1)" in done.stdout
    assert "self = x: [[0.5000, 0.5000]]  [ CPUFloatType{1,2} ]" in done.stdout
