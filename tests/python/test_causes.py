"""A dead output leads back to the escape, overwrite or captured tensor behind it."""

import pickle

import numpy as np
import pytest
import torch

import traceglass

CAPTURED = torch.tensor([3.0, 4.0, 5.0, 6.0])


def same_memory(x):
    first = (x + 1).numpy()  # same_memory
    (x + 2).numpy()
    return torch.from_numpy(first[1:]) * 2


def same_memory_without_a_step(x):
    first = (x + 1).numpy()  # same_memory_without_a_step
    (x + 2).numpy()
    return torch.from_dlpack(first) * 2


def same_memory_given_away_unseen(x):
    alias = torch.from_dlpack(torch.utils.dlpack.to_dlpack(x + 1))
    return alias * 2  # same_memory_given_away_unseen


def pickled(x):
    saved = pickle.dumps(x + 1)  # pickled
    return pickle.loads(saved) * 2


def overwritten_by_index(x):
    y = x + 1
    y[[0, 2]] = 0  # overwritten_by_index
    y[[1]] = 5
    return y[::2]


def same_contents(x):
    first = (x + 1).tolist()  # same_contents
    (x + 2).tolist()
    return torch.tensor(first) * 2


def same_number(x):
    total = x.sum().item()  # same_number
    x.max().item()
    return torch.full((2,), total)


def latest_before_the_entry(x):
    x.sum().item()
    roots = np.cbrt(x.numpy())  # latest_before_the_entry
    y = torch.from_numpy(roots)
    x.max().item()
    return y + 1


def derived_number(x):
    total = float(x.sum())  # derived_number
    return torch.ones(2) * (total + 1)


def written_through_an_array(x):
    y = torch.zeros(4)
    array = y.numpy()
    array[:] = x.numpy() * 2  # written_through_an_array
    return y


def tensor_of_tensors(x):
    return torch.tensor([x[0], x[1]])  # tensor_of_tensors


def overwritten_after_logging(x):
    y = x + 1
    y.sum().item()
    y[:] = 0  # overwritten_after_logging
    return y * 2


def captured_after_logging(x):
    x.sum().item()
    y = CAPTURED * 3  # captured_after_logging
    return y + 1


@pytest.mark.parametrize(
    ("program", "kind", "certain"),
    [
        (same_memory, "escape", True),
        (same_memory_without_a_step, "escape", True),
        (same_memory_given_away_unseen, "escape", True),
        (pickled, "escape", True),
        (overwritten_by_index, "overwrite", True),
        (same_contents, "escape", True),
        (same_number, "escape", True),
        (latest_before_the_entry, "escape", False),
        (derived_number, "escape", False),
        (written_through_an_array, "escape", False),
        (tensor_of_tensors, "escape", False),
        (overwritten_after_logging, "overwrite", True),
        (captured_after_logging, "captured", True),
    ],
)
def test_cause(program, kind, certain, line_of):
    dead = traceglass.record(program, torch.randn(4)).findings[0]

    assert dead.kind == "no-input-dependence"
    assert (dead.cause.kind, dead.cause.line) == (kind, line_of(program.__name__))
    assert dead.cause.certain == certain == ("probably" not in dead.cause.message)


def test_an_escape_after_the_last_write_or_of_a_setting_is_no_cause():
    def program(x):
        y = torch.ones(2) * CAPTURED.sum().item()
        x.sum().item()
        return y

    assert traceglass.record(program, torch.randn(4)).findings[0].cause is None


def test_the_other_lanes_of_a_list_operator_are_no_cause():
    trace = traceglass.record(lambda x: torch._foreach_neg([x, torch.ones(1)]), torch.ones(1))

    assert [(f.output, f.cause) for f in trace.findings] == [("out[1]", None)]


def test_an_escape_is_no_cause_of_steps_that_take_no_number():
    trace = traceglass.record(lambda x: (x.tolist(), torch.zeros_like(x)), torch.randn(4))

    assert trace.findings[0].cause is None


@pytest.mark.parametrize(
    ("program", "depends"),
    [
        (lambda x: torch.cat([x, torch.ones(2, 4)])[2:], "constant"),
        (lambda x: torch.cat([x, torch.ones(2, 4)])[1:], "input"),
        (lambda x: torch.cat([x, torch.ones(2, 1)], -1).t().reshape(-1)[8:], "constant"),
        (lambda x: torch.stack([x, torch.ones(2, 4)], 2).double()[..., 1], "constant"),
        (lambda x: torch.stack([x, torch.ones(2, 4)], 2).double()[..., 0], "input"),
        (lambda x: torch.nn.functional.pad(x, (2, -1))[:, :2], "constant"),
        (lambda x: torch.nn.functional.pad(x, (2, -1))[:, 2], "input"),
        (lambda x: torch.cat([x[0], torch.ones(1)]).repeat(2, 2)[:, 9], "constant"),
        (lambda x: torch.cat([x[0], torch.ones(1)]).repeat(2, 2)[:, 8], "input"),
        (lambda x: torch.zeros(4, 4).index_copy_(0, torch.arange(2), x)[2:], "constant"),
        (lambda x: torch.zeros(4, 4).index_copy_(0, torch.arange(2), x)[1:], "input"),
        (lambda x: x.masked_fill(torch.arange(4) > 1, 0)[:, 2:], "constant"),
        (lambda x: x.masked_fill(torch.arange(4) > 1, 0)[:, 1], "input"),
        (lambda x: x.masked_fill(x == x, 0), "input"),
        (lambda x: torch._foreach_add([x, torch.ones(1)], 1)[1], "constant"),
        (lambda x: torch._foreach_add([torch.ones(1), x], 1)[1], "input"),
        (lambda x: [s := torch.ones(4).to_sparse(), s.values().copy_(x[0])][0].to_dense(), "input"),
        (lambda x: x.new_ones(3), "shape"),
        (lambda x: torch.ones_like(x[x > 0]), "input"),
        (lambda x: torch.ones_like(x[:, [0, 2]]), "shape"),
        (lambda x: torch.rand_like(x), "random"),
        (lambda x: x[:0] * 2, "input"),
        (lambda x: x.to_sparse().to_dense(), "input"),
    ],
)
def test_verdict_is_exact_through_copies(program, depends):
    assert traceglass.record(program, torch.randn(2, 4)).outputs[0].depends == depends


def test_inputs_that_share_a_storage_are_told_apart():
    both = torch.randn(3, 2)
    trace = traceglass.record(lambda a, b: (a + 1, a * b), (both[:, 0], both[:, 1]))

    assert [output.inputs for output in trace.outputs] == [["a"], ["a", "b"]]


def test_the_line_is_the_last_write_to_the_outputs_own_elements(line_of):
    def program(x):
        grid = x.clone()
        grid[:, 0].fill_(2)  # own column
        grid[:, 1].fill_(3)
        return grid.t()[0]

    assert traceglass.record(program, torch.randn(3, 3)).findings[0].line == line_of("own column")
