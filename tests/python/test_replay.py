"""Replay says what it computed, what it reused, and what would now come out differently."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import traceglass

X = torch.tensor([1.0, -2.0, 3.0, 4.0])
OTHER = torch.tensor([-5.0, 6.0, 0.5, -8.0])


@torch.library.custom_op("replay_tests::triple", mutates_args=())
def triple(x: torch.Tensor) -> torch.Tensor:
    return x * 3


def counts(replay):
    return replay.computed, replay.reused, replay.unavailable


def test_new_inputs_give_new_outputs():
    trace = traceglass.record(lambda x: (x.relu() * 2, x.sum()), (X,))
    replay = trace.replay({"x": OTHER})
    assert counts(replay) == (3, 0, 0)
    assert_array_equal(replay.outputs[0], [0, 12, 1, 0])
    assert replay.outputs[1] == -6.5


def test_an_intermediate_value_can_be_replaced():
    trace = traceglass.record(lambda x: (x + 1) * x, (X,))
    replay = trace.replay({f"%{trace.steps[0].outputs[0].id}": np.full(4, 10)})
    assert_array_equal(replay.outputs[0], [10, -20, 30, 40])


def test_a_parameter_can_be_replaced():
    trace = traceglass.record(torch.nn.Linear(4, 1, bias=False), (X,))
    assert trace.replay({"weight": np.ones((1, 4))}).outputs[0] == [6]


def test_a_step_without_a_kernel_is_reused_while_its_operands_are_unchanged():
    trace = traceglass.record(lambda x, y: triple(x.abs()) + y, (X, X.clone()))
    for replacements in ({"y": OTHER}, {"y": OTHER, "x": -X}):
        replay = trace.replay(replacements)
        assert counts(replay) == (2, 1, 0)
        assert_array_equal(replay.outputs[0], X.abs() * 3 + OTHER)


def test_what_follows_a_step_without_a_kernel_is_unavailable_once_its_operands_change():
    trace = traceglass.record(lambda x: (triple(x).exp(), x + 1), (X,))
    replay = trace.replay({"x": OTHER})
    assert counts(replay) == (1, 0, 2)
    assert replay.outputs[0] is None
    assert_array_equal(replay.outputs[1], OTHER + 1)
    assert "no kernel for replay_tests::triple" in str(replay)


def test_a_random_step_reuses_its_draw():
    trace = traceglass.record(lambda x: x + torch.randn_like(x), (torch.zeros(4),))
    replay = trace.replay({"x": OTHER})
    assert counts(replay) == (1, 1, 0)
    assert_array_equal(replay.outputs[0], OTHER + trace.result)


def test_fused_dropout_applies_its_recorded_mask_to_new_inputs():
    trace = traceglass.record(lambda x: torch.native_dropout(x, 0.75, True), (torch.ones(64),))
    replay = trace.replay({"x": torch.arange(64.0)})
    assert_array_equal(replay.outputs[0], torch.arange(64.0) * trace.result[1] * 4)


def test_a_draw_from_changed_probabilities_is_not_passed_off_as_valid():
    trace = traceglass.record(lambda x: torch.multinomial(x, 1), (torch.tensor([1.0, 0.0]),))
    assert trace.replay({"x": [0.0, 1.0]}).outputs == [None]


def test_escapes_and_branches_that_now_differ_are_listed(line_of):
    def program(x):
        scale = x[0].item()  # number
        count = int(x.isfinite().sum())
        data = x.tolist()  # list
        if x.sum() > 0:  # branch
            x = x * scale
        return x / count + data[1]

    trace = traceglass.record(program, (X,))
    assert trace.replay().broken == trace.replay({"x": X}).broken == []
    broken = trace.replay({"x": OTHER}).broken
    assert [entry["line"] for entry in broken] == [line_of(m) for m in ("number", "list", "branch")]
    assert "gave 1.0, and now gives -5.0" in broken[0]["message"]


def test_sizes_that_depend_on_elements_follow_the_new_inputs():
    trace = traceglass.record(lambda x: x[x > 0].unsqueeze(0).t() * 2, (X,))
    replay = trace.replay({"x": OTHER})
    assert_array_equal(replay.outputs[0], [[12], [1]])
    assert [entry["op"] for entry in replay.broken] == ["aten::index"]
    assert trace.replay({"x": X + 1}).broken == []


def test_a_value_cannot_be_set_twice():
    trace = traceglass.record(lambda x: x + 1, (X,))
    with pytest.raises(traceglass.Error, match="already set, as x"):
        trace.replay({"x": X, f"%{trace.value('x').id}": OTHER})


def test_writes_through_views_and_to_inputs_are_replayed():
    def program(x):
        y = torch.empty(2, 4)
        y[0] = x
        torch.mul(x, 2, out=y[1])
        y.t()[1].add_(x.neg_()[:2])
        return y, x

    trace = traceglass.record(program, (X.clone(),))
    assert trace.replay().mismatches == []
    for ours, theirs in zip(
        trace.replay({"x": OTHER}).outputs, program(OTHER.clone()), strict=True
    ):
        assert_array_equal(ours, theirs)


def test_an_index_that_is_now_out_of_range_is_reported():
    trace = traceglass.record(lambda i: X[i] + 1, (torch.tensor([0, 1]),))
    replay = trace.replay({"i": [0, 9]})
    assert replay.outputs == [None]
    assert "aten::index" in str(replay)
    assert "index 9 is out of range" in str(replay)


def test_a_step_that_raised_raises_again():
    with pytest.raises(RuntimeError):
        traceglass.record(lambda x: x.exp() @ torch.ones(3), (X,), path="failed.tgtrace")
    replay = traceglass.open("failed.tgtrace").replay()
    assert (replay.unavailable, replay.mismatches) == (0, [])


def test_rounding_that_a_long_chain_amplifies_is_no_mismatch():
    def chaos(x):
        for _ in range(300):
            x = torch.sin(x * 5).tanh() * 3
        return x

    trace = traceglass.record(chaos, (torch.rand(64),))
    replay = trace.replay()
    assert not np.allclose(replay.outputs[0], trace.result, atol=0.1)
    assert replay.mismatches == []


def test_equal_elements_may_be_sorted_in_another_order():
    trace = traceglass.record(lambda x: x.sort(), (torch.randint(3, (5000,)).bfloat16(),))
    assert trace.replay().mismatches == []


def test_the_command_saves_outputs_for_new_inputs(cli):
    trace = traceglass.record(lambda x: (x.softmax(0), x.argmax()), (X,))
    np.save("x.npy", OTHER.numpy())
    report = cli.json(
        "replay", trace.path, "--set", "x=x.npy", "--save-outputs", "out", "--threads", "1"
    )
    assert (report["steps"], report["computed"], report["mismatches"]) == (2, 2, [])
    assert_allclose(np.load("out/0.npy"), OTHER.softmax(0), rtol=1e-6)
    assert np.load("out/1.npy") == 1


def test_the_command_exits_with_1_if_a_step_is_unavailable(cli):
    trace = traceglass.record(lambda x: triple(x), (X,))
    np.save("x.npy", OTHER.numpy())
    assert cli("replay", trace.path).returncode == 0
    done = cli("replay", trace.path, "--set", "x=x.npy")
    assert done.returncode == 1
    assert "replay_tests::triple" in done.stdout


@pytest.mark.parametrize(
    ("setting", "array", "cause"),
    [
        ("i=new.npy", np.zeros(3, np.int64), "sizes"),
        ("i=new.npy", np.array([0.5, 1.0]), "would change its numbers"),
        ("nobody=new.npy", np.zeros(2), "nobody"),
        ("i=missing.npy", np.zeros(2), "missing.npy"),
        ("i", np.zeros(2), "REF=FILE.npy"),
    ],
)
def test_a_setting_that_does_not_fit_is_refused(cli, setting, array, cause):
    trace = traceglass.record(lambda i: i + 1, (torch.tensor([0, 1]),))
    np.save("new.npy", array)
    assert cause in cli.failure("replay", trace.path, "--set", setting)


def test_a_trace_without_values_cannot_be_replayed():
    trace = traceglass.record(lambda x: x + 1, (X,), values="none")
    with pytest.raises(traceglass.Error, match='values="none"'):
        trace.replay()
