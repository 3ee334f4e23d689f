"""`info`, `dump`, `tensor` and `view`, and what all commands have in common."""

import os
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import traceglass


@pytest.fixture
def trace():
    model = nn.Sequential(nn.Linear(3, 2), nn.ReLU())
    with torch.no_grad():
        return traceglass.record(model, torch.tensor([[1.0, -2.5, 0.0]]))


def test_a_clean_trace_exits_with_zero(trace, cli):
    done = cli("check", trace.path)

    assert (done.returncode, done.stdout) == (
        0,
        "No faults found: the output depends on the inputs.\n",
    )


def test_info_sums_up(trace, cli):
    summary = cli.json("info", trace.path)

    assert (summary["title"], summary["steps"], summary["scopes"]) == ("Sequential", 3, 2)
    assert (summary["state_tensors"], summary["state_elements"]) == (2, 8)
    assert summary["inputs"] == [{"name": "input", "type": "CPUFloatType{1,3}"}]
    assert "out  CPUFloatType{1,2}  from input" in cli("info", trace.path).stdout


def test_dump_lists_steps_under_their_scopes(trace, cli):
    lines = [line.split("  #")[0] for line in cli("dump", trace.path).stdout.splitlines()]

    assert lines == [
        "input input = %0 : CPUFloatType{1,3}",
        "   0 (Linear):",
        "0    %2 : CPUFloatType{3,2} = aten::t(0.weight)",
        "1    %4 : CPUFloatType{1,2} = aten::addmm(0.bias, input, %2)",
        "   1 (ReLU):",
        "2    %5 : CPUFloatType{1,2} = aten::relu(%4)",
        "output out = %5 : CPUFloatType{1,2}",
    ]
    steps = cli.json("dump", trace.path)["steps"]
    assert [(step["op"], step["module"]) for step in steps] == [
        ("aten::t", "0"),
        ("aten::addmm", "0"),
        ("aten::relu", "1"),
    ]


def test_dump_shows_a_factorys_options_and_the_out_of_place_form(cli):
    trace = traceglass.record(lambda: torch.zeros(2, 3, out=torch.empty(0, dtype=torch.float64)))
    options = "dtype=Double, device=CPU, layout=Strided"

    assert f"with {options} (from out=)" in cli("dump", trace.path).stdout
    functional = cli("dump", trace.path, "--out-of-place").stdout
    assert f"aten::zeros(size=[2, 3], {options})" in functional
    assert "empty" not in functional


def test_tensor_prints_and_exports(trace, cli):
    printed = cli("tensor", trace.path, "input").stdout

    assert printed.endswith("[[ 1.0000, -2.5000,  0.0000]]\n[ CPUFloatType{1,3} ]\n")
    assert printed.startswith("min -2.5  max 1  mean -0.5 ")
    assert cli.json("tensor", trace.path, "%0")["data"] == [[1, -2.5, 0]]
    assert cli("tensor", trace.path, "out", "-o", "out.npy").returncode == 0
    np.testing.assert_array_equal(np.load("out.npy"), trace.result.numpy(), strict=True)


@pytest.mark.parametrize(
    ("ref", "message"),
    [
        ("logits", "no tensor named logits; its inputs and outputs: input, out"),
        ("%99", "no value %99; its ids run from %0 to %5"),
        ("%-1", "no value %-1"),
        ("%", "no value %"),
        ("%99999999999999999999", "no value"),
    ],
)
def test_a_bad_ref_is_named(trace, cli, ref, message):
    assert message in cli.failure("tensor", trace.path, ref)


def test_no_command_changes_the_trace(trace, cli, tmp_path):
    before = trace.path.read_bytes()
    for command in ("check", "info", "dump", "replay"):
        assert cli(command, trace.path).returncode == 0

    assert "is not a .npy file" in cli.failure("tensor", trace.path, "out", "-o", trace.path)
    assert trace.path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [trace.path]


def test_bad_usage_gives_one_message(cli):
    assert "chekc is neither a command nor a file" in cli.failure("chekc", "a.tgtrace")
    assert "FILE is required" in cli.failure("check")
    assert "--help" in cli.failure()
    assert cli("--help").returncode == 0


def test_a_bare_file_is_handed_to_the_window(trace, cli, tmp_path):
    copy = tmp_path / "traceglass"
    copy.write_bytes(cli.program.read_bytes())
    copy.chmod(0o755)
    cli.program = copy
    assert "no display" in cli.failure(trace.path, env={})
    assert "not on the PATH" in cli.failure(trace.path, env={"DISPLAY": ":0", "PATH": "/nowhere"})

    window = Path("traceglass-gui")
    window.write_text('#!/bin/sh\necho "window of $1"\n')
    window.chmod(0o755)
    done = cli(trace.path.name, env={**os.environ, "DISPLAY": ":0"})
    assert done.stdout == f"window of {trace.path}\n"


def test_names_cannot_act_on_the_terminal(cli):
    name = "a\x1b[2J\nb"
    trace = traceglass.record(lambda **given: torch.ones(1), (), {name: torch.ones(1)})

    for command in ("check", "info", "dump"):
        printed = cli(command, trace.path).stdout
        assert "a\\x1b[2J\\nb" in printed
        assert "\x1b" not in printed
    assert cli.json("info", trace.path)["inputs"][0]["name"] == name
