"""A trace holds each tensor as it was at its step, and no more than that."""

import contextlib
import sqlite3

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import traceglass
from traceglass._devices import copy_to_host

DTYPES = [
    *(torch.float32, torch.float64, torch.float16, torch.bfloat16, torch.bool),
    *(torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8, torch.uint16, torch.uint64),
    *(torch.complex64, torch.complex128),
]
FLOAT8 = [
    *(torch.float8_e4m3fn, torch.float8_e4m3fnuz, torch.float8_e5m2, torch.float8_e5m2fnuz),
    torch.float8_e8m0fnu,
]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_each_dtype_comes_back_exactly(dtype):
    x = (torch.rand(3, 4) * 100).to(dtype)
    trace = traceglass.record(lambda x: x.t()[1:, ::2], x)

    expected = trace.result.float() if dtype == torch.bfloat16 else trace.result
    np.testing.assert_array_equal(trace.value("out").numpy(), expected.numpy(), strict=True)


@pytest.mark.parametrize("dtype", FLOAT8, ids=str)
def test_every_float8_pattern_has_pytorchs_value(dtype):
    x = torch.arange(256, dtype=torch.uint8).view(dtype)

    np.testing.assert_array_equal(traceglass.record(lambda x: x, x).value("x").numpy(), x.float())


def test_conjugate_and_negative_views_are_resolved():
    x = torch.tensor([1 + 2j, 3 - 4j])
    trace = traceglass.record(lambda x: (x.conj(), x.conj().imag), x)

    assert trace.value("out[0]").numpy().tolist() == [1 - 2j, 3 + 4j]
    assert trace.value("out[1]").numpy().tolist() == [-2, 4]


def test_every_result_equals_a_copy_taken_at_its_step():
    class Copies(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            result = func(*args, **(kwargs or {}))
            copies.append(result.tolist())
            return result

    def program(x):
        grid = torch.zeros(40, 30)
        column = grid[:, 3]
        for i in range(60):
            grid[i % 40, :: 1 + i % 4].add_(x[i % 5])
            column.mul_(0.5)
        torch.mul(grid, 2, out=torch.zeros(0))
        return grid.t_().unfold(0, 4, 3)

    x, copies = torch.randn(5), []
    with Copies():
        program(x)
    trace = traceglass.record(program, x)

    assert [step.outputs[0].numpy().tolist() for step in trace.steps] == copies


def test_an_input_is_kept_as_it_was_before_it_was_written():
    trace = traceglass.record(lambda x: x.add_(1), torch.zeros(2))

    assert trace.value("x").numpy().tolist() == [0, 0]
    assert trace.value("out").numpy().tolist() == [1, 1]


def test_running_statistics_are_recorded_before_and_after():
    norm = torch.nn.BatchNorm1d(2)
    trace = traceglass.record(norm, torch.randn(4, 2))

    assert trace.value("running_mean").numpy().tolist() == [0, 0]
    assert trace.steps[-1].outputs[3].numpy().tolist() == norm.running_mean.tolist()


@pytest.mark.parametrize("write", ["numpy", "from_numpy", "apply_"])
def test_writes_that_dispatch_nothing_are_seen(write):
    def program(x):
        array = np.ones(2, np.float32)
        y = torch.from_numpy(array) if write == "from_numpy" else torch.ones(2)
        before = x + y
        if write == "apply_":
            y.apply_(lambda _: 5)
        else:
            (array if write == "from_numpy" else y.numpy())[:] = 5
        return before, x + y

    adds = [s for s in traceglass.record(program, torch.zeros(2)).steps if s.op == "aten::add"]

    assert [add.inputs[1].numpy().tolist() for add in adds] == [[1, 1], [5, 5]]


def test_writes_through_an_array_from_before_the_run_are_seen():
    array = np.ones(2, np.float32)

    def program(x):
        before = x * 1
        array[:] = 5
        return before, x * 1

    trace = traceglass.record(program, torch.from_numpy(array))

    assert trace.steps[-1].inputs[0].numpy().tolist() == [5, 5]
    assert [finding.kind for finding in trace.findings] == ["mutated-input"]


def test_an_input_that_is_written_through_an_array_after_its_last_use_is_mutated(line_of):
    def program(x):
        y = x + 1
        x.numpy()[0] = 7  # late write
        return y

    found = [(f.kind, f.line) for f in traceglass.record(program, torch.ones(2)).findings]

    assert ("mutated-input", line_of("late write")) in found


def test_a_tensor_of_several_chunks_comes_back():
    x = torch.randn(700, 1001)
    trace = traceglass.record(lambda x: x * 2, x[:, 1:])

    np.testing.assert_array_equal(trace.value("x").numpy(), x[:, 1:])
    np.testing.assert_array_equal(trace.value("out").numpy(), trace.result)


def test_only_the_part_of_a_storage_that_is_passed_is_stored():
    data = torch.frombuffer(bytearray(b"public..secret..".upper()), dtype=torch.uint8)
    stored = traceglass.record(lambda x: x + 0, data[:8]).path.read_bytes()

    assert b"public..".upper() in stored
    assert b"secret".upper() not in stored


def test_unwritten_memory_is_not_stored():
    trace = traceglass.record(lambda x: torch.empty(4).copy_(x), torch.ones(4))

    with pytest.raises(traceglass.Error, match="allocated and not yet written"):
        trace.steps[0].outputs[0].numpy()


def test_updates_of_a_cache_cost_what_they_write():
    def stored_after(updates):
        def program(x):
            cache = torch.zeros(500, 256)
            for i in range(updates):
                cache[i % 500].copy_(x)
            return cache

        with contextlib.closing(sqlite3.connect(traceglass.record(program, row).path)) as file:
            return file.execute("SELECT count(*), sum(size) FROM pieces").fetchone()

    row = torch.randn(256)
    (pieces, size), (more_pieces, more_size) = stored_after(2000), stored_after(4000)

    assert more_pieces - pieces == 2000
    # Each row is stored when it is written, and about once more in a checkpoint.
    assert 2000 * row.nbytes < more_size - size < 2.5 * 2000 * row.nbytes


def test_values_none_keeps_verdicts_but_no_contents():
    trace = traceglass.record(lambda x: (x + 1, torch.ones(2)), torch.ones(2), values="none")

    assert [output.depends for output in trace.outputs] == ["input", "constant"]
    with pytest.raises(traceglass.Error, match='values="none"'):
        trace.value("x").numpy()


def test_values_stats_keeps_statistics_and_small_tensors(cli):
    x = torch.randn(100, 100, dtype=torch.float64)
    trace = traceglass.record(lambda x: x.t().sum(0), x, values="stats")

    np.testing.assert_array_equal(trace.value("out").numpy(), trace.result)
    shown = cli.json("tensor", trace.path, f"%{trace.steps[0].outputs[0].id}")
    assert "data" not in shown
    assert shown["statistics"]["max"] == x.max().item()
    assert shown["statistics"]["std"] == pytest.approx(x.std(correction=0).item())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("make", "name", "reason"),
    [
        (lambda: torch.ones(2, device="meta"), "MetaFloatType{2}", "meta tensor"),
        (lambda: torch.ones(2).to_sparse(), "SparseCPUFloatType{2}", "strided"),
        (lambda: torch.ones(2).to_mkldnn(), "MkldnnCPUFloatType{2}", "strided"),
        (lambda: torch.nested.nested_tensor([torch.ones(2)]), "NestedCPUFloatType{}", "strided"),
    ],
)
def test_tensors_without_plain_bytes_keep_their_dependence(make, name, reason):
    trace = traceglass.record(lambda x: x * 2, make())

    assert (trace.outputs[0].type, trace.outputs[0].depends) == (name, "input")
    with pytest.raises(traceglass.Error, match=reason):
        trace.value("out").numpy()


def test_the_device_reader_copies_a_range_of_the_storage():
    destination = bytearray(3)
    copy_to_host(torch.arange(10, dtype=torch.uint8)[5:], 2, memoryview(destination))

    assert list(destination) == [2, 3, 4]
