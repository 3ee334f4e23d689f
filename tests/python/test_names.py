"""Inputs, outputs, parameters and scopes have the names that users would give them."""

import collections
import dataclasses

import pytest
import torch
from torch import nn
from transformers import GPT2Config, GPT2LMHeadModel

import traceglass

Pair = collections.namedtuple("Pair", ["left", "right"])


@dataclasses.dataclass
class Result:
    scores: torch.Tensor
    extra: object = None


class Slotted:
    __slots__ = ("held", "itself")


def modules_of(trace):
    return list(dict.fromkeys(step.module for step in trace.steps))


def test_outputs_are_named_by_their_path():
    def program(x):
        box = Slotted()
        box.held, box.itself = x + 4, box
        shared = [x + 1]
        nested = {"a": shared, "b": shared, 3: Pair(x + 2, None)}
        return nested, 1.5, Result(x + 3, box), x.sort()

    assert [output.path for output in traceglass.record(program, torch.ones(2)).outputs] == [
        "out[0]['a'][0]",
        "out[0]['b'][0]",
        "out[0][3].left",
        "out[2].scores",
        "out[2].extra.held",
        "out[3].values",
        "out[3].indices",
    ]


def test_inputs_are_named_by_their_parameter():
    def program(x, batch, *rest, scale, **more):
        return x + batch["mask"] + batch["pair"].right + rest[1].scores + scale + more["bias"]

    one = lambda: torch.ones(2)  # noqa: E731
    args = one(), {"mask": one(), "pair": Pair(7, one())}, "text", Result(one())
    trace = traceglass.record(program, args, {"scale": one(), "bias": one()})

    assert trace.outputs[0].inputs == [
        "x",
        "batch['mask']",
        "batch['pair'].right",
        "rest[1].scores",
        "scale",
        "bias",
    ]


def test_a_hugging_face_cache_is_both_result_and_argument():
    model = GPT2LMHeadModel(GPT2Config(n_layer=2, n_head=2, n_embd=16, vocab_size=50)).eval()
    first = traceglass.record(model, torch.tensor([[1, 2, 3]]))
    cache = first.result.cache
    second = traceglass.record(model, torch.tensor([[4]]), {"cache": cache})

    held = [f"cache.layers[{i}].{part}" for i in (0, 1) for part in ("keys", "values")]
    assert [output.path for output in first.outputs] == ["out.logits", *(f"out.{h}" for h in held)]
    assert second.outputs[0].inputs == ["input_ids", *held]
    assert second.outputs[1].inputs == ["input_ids", held[0]]
    first.assert_clean()
    second.assert_clean()
    assert second.value("lm_head.weight") == second.value("transformer.wte.weight")


def test_a_result_without_tensors_is_said_to_have_none():
    trace = traceglass.record(lambda: (None, 3))

    assert trace.outputs == []
    assert "no tensor outputs" in str(trace)


def test_scopes_and_state_follow_the_outermost_module_even_if_it_was_captured():
    model = nn.Sequential(nn.Linear(2, 2), nn.Sequential(nn.ReLU(), nn.BatchNorm1d(2))).eval()
    x = torch.randn(3, 2)
    direct, captured = traceglass.record(model, x), traceglass.record(lambda x: model(x) + 1, x)

    assert modules_of(direct) == ["0", "1.0", "1.1"]
    assert modules_of(captured) == ["0", "1.0", "1.1", None]
    for name in ("0.weight", "1.1.running_var"):
        assert captured.value(name).numpy().tolist() == model.state_dict()[name].tolist()


def test_names_that_collide_are_numbered():
    first, second = nn.Sequential(nn.Linear(2, 2)), nn.Sequential(nn.Linear(2, 2))
    trace = traceglass.record(lambda x: first(second(first(x))), torch.randn(1, 2))

    assert [step.module for step in trace.steps if step.op == "aten::addmm"] == ["0", "0#2", "0"]
    assert trace.value("0.bias#2").numpy().tolist() == second[0].bias.tolist()


def test_a_parameter_used_before_its_module_is_called_gets_its_name():
    layer = nn.Linear(2, 2)
    trace = traceglass.record(lambda x: (layer.bias * 2, layer(x)), torch.randn(1, 2))

    assert trace.outputs[0].depends == "parameter"
    assert trace.steps[0].inputs[0].name == "bias"


def test_a_parameter_without_a_module_is_still_a_parameter():
    weight = nn.Parameter(torch.ones(2))

    assert traceglass.record(lambda x: weight * 2, torch.ones(2)).outputs[0].depends == "parameter"


def test_a_view_that_changes_nothing_does_not_take_over_its_operand():
    trace = traceglass.record(lambda x: (x.view(2), x + 1), torch.ones(2))

    assert trace.steps[1].inputs[0].name == "x"


def test_an_unknown_name_is_refused_with_similar_ones():
    trace = traceglass.record(nn.Sequential(nn.Linear(2, 2)), torch.ones(2))

    with pytest.raises(
        traceglass.Error, match=r"no tensor named 0\.wieght; similar names: 0\.weight"
    ):
        trace.value("0.wieght")
