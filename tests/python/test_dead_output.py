"""A small GPT-2 whose third output goes through NumPy, from recording to the window."""

import os
import subprocess

import numpy as np
import pytest
import torch
from transformers import GPT2Config, GPT2LMHeadModel

import traceglass


class Scorer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        gpt = GPT2LMHeadModel(GPT2Config(n_layer=2, n_head=2, n_embd=16, vocab_size=50))
        self.transformer, self.lm_head = gpt.transformer, gpt.lm_head

    def forward(self, input_ids):
        hidden = self.transformer(input_ids)[0]
        logits, pooled = self.lm_head(hidden), hidden.mean(1)
        squashed = np.tanh(hidden.detach().numpy())  # escapes
        scores = torch.from_numpy(squashed)
        return logits, pooled, scores * 2  # writes


@pytest.fixture
def run():
    model, ids = Scorer().eval(), torch.randint(50, (1, 6))
    return model(ids), traceglass.record(model, (ids,))


def test_results_are_those_of_a_plain_run(run):
    plain, trace = run
    for index, expected in enumerate(plain):
        assert torch.equal(trace.result[index], expected)
        np.testing.assert_array_equal(trace.value(f"out[{index}]").numpy(), expected.detach())


def test_check_names_the_output_with_its_contents_line_and_cause(run, cli, line_of):
    plain, trace = run
    done = cli("check", trace.path)

    assert done.returncode == 1
    assert done.stdout == f"{trace}\n"
    assert "out[0]" not in done.stdout
    assert "out[1]" not in done.stdout
    error = done.stdout.split("\n\n")[0].splitlines()
    assert error[0] == "error: out[2] does not depend on any input"
    assert error[1].startswith(f"  --> test_dead_output.py:{line_of('writes')}  return logits")
    assert error[2] == "  cause: its data probably left the trace through numpy()"
    assert error[3].startswith(f"  --> test_dead_output.py:{line_of('escapes')}  squashed = ")
    assert f"[[[{plain[2][0, 0, 0]:.4f}, {plain[2][0, 0, 1]:.4f}, " in error[4]
    assert error[4].endswith("[ CPUFloatType{1,6,16} ]")


def test_json_and_python_agree(run, cli, line_of):
    _, trace = run
    report = cli.json("check", trace.path)

    assert report["complete"] is True
    assert report["steps"] == len(trace.steps)
    assert report["outputs"] == [vars(output) for output in trace.outputs]
    assert [(o.path, o.depends, o.inputs) for o in trace.outputs] == [
        ("out[0]", "input", ["input_ids"]),
        ("out[1]", "input", ["input_ids"]),
        ("out[2]", "constant", []),
    ]
    dead, escape = trace.findings
    assert report["findings"][0] == {**vars(dead), "cause": vars(dead.cause)}
    assert (dead.kind, dead.output, dead.line) == (
        "no-input-dependence",
        "out[2]",
        line_of("writes"),
    )
    assert (dead.cause.file, dead.cause.line) == (__file__, line_of("escapes"))
    assert (escape.kind, escape.step) == ("escaped-value", dead.cause.step)
    with pytest.raises(AssertionError, match=r"out\[2\] does not depend"):
        trace.assert_clean()


def test_window_draws_the_dead_output(run, programs, tmp_path):
    _, trace = run
    subprocess.run(
        [programs / "traceglass-gui", trace.path, "--export", "graph.svg"],
        env={**os.environ, "QT_QPA_PLATFORM": "offscreen"},
        check=True,
        timeout=120,
    )
    drawing = (tmp_path / "graph.svg").read_text()
    for text in ("input_ids", "numpy()", "from_numpy", "out[2]", "constant"):
        assert text in drawing
