"""Blocks, accepted findings, unmodified scripts, notebooks, terminals and jobs of several ranks."""

import io
import json
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest
import torch

import traceglass


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, timeout=300)


def test_a_block_is_recorded_with_the_names_that_it_gives():
    model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Linear(2, 1))
    with traceglass.recording("step.tgtrace") as rec:
        batch = rec.input({"x": torch.ones(1, 2)}, "batch")
        rec.module(model)
        rec.output(model[1](batch["x"]).sum(), "loss")
        rec.output(model[0].bias * 2, "decay")

    outputs = [(o.path, o.depends, o.inputs) for o in rec.trace.outputs]
    assert outputs == [("loss", "input", ["batch['x']"]), ("decay", "parameter", [])]
    assert "1" in {step.module for step in rec.trace.steps}
    with pytest.raises(traceglass.Error, match="has ended"):
        rec.output(torch.ones(1))


def test_findings_are_accepted_by_kind_file_or_line(cli, line_of):
    def program(x):
        peak = x.max().item()  # first
        return x / peak + x.min().item()  # second

    trace = traceglass.record(program, torch.tensor([1.0, 2.0]))
    first, second = (
        f"escaped-value:{Path(__file__).name}:{line_of(m)}" for m in ("first", "second")
    )

    for ignore in ("escaped-value", f"escaped-value:{__file__}", [first, second]):
        trace.assert_clean(ignore=ignore)
    for ignore in (first, "mutated-input", "escaped-value:interface.py"):
        with pytest.raises(AssertionError, match="a value escapes"):
            trace.assert_clean(ignore=ignore)
    left = cli.json("check", "--ignore", first, trace.path)["findings"]
    assert [finding["line"] for finding in left] == [line_of("second")]
    assert cli("check", trace.path, "--ignore", first, "--ignore", second).returncode == 0
    assert "the kinds of finding are" in cli.failure("check", trace.path, "--ignore", "escape")


def test_a_notebook_gets_text_and_not_markup():
    shown = traceglass.record(lambda x: {"<img>": torch.ones(1)}, torch.ones(1))._repr_html_()

    assert "&lt;img&gt;" in shown
    assert "<img>" not in shown


def test_show_starts_the_window(monkeypatch, tmp_path):
    trace = traceglass.record(torch.neg, torch.ones(1))
    started = []
    monkeypatch.setattr(subprocess, "Popen", lambda words, **_: started.append(words))
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(traceglass.Error, match=r"\./dev run"):
        trace.show()

    (tmp_path / "traceglass-gui").touch(mode=0o755)
    trace.show()
    assert started == [[str(tmp_path / "traceglass-gui"), trace.path]]


def test_a_long_recording_shows_its_progress_on_a_terminal(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def program(x):
        y = x + 1
        while "1 steps" not in sys.stderr.getvalue():
            time.sleep(0.01)
        return y

    monkeypatch.setattr("traceglass._progress._QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", Terminal())
    trace = traceglass.record(program, torch.ones(1))

    assert sys.stderr.getvalue().endswith("\r\x1b[K")
    assert trace.findings == []


SCRIPT = """
import sys, torch
from helper import SCALE
model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Sequential(torch.nn.Tanh()))
for step in range(3):
    model(torch.full((2,), SCALE * step))
print(__name__, sys.argv[1:])
"""


@pytest.mark.parametrize(
    ("options", "steps", "given"),
    [
        ([], "Sequential", 0),
        (["--call", "2"], "Sequential", 20),
        (["--module", "0", "--call", "1"], "Linear", 10),
    ],
)
def test_run_records_one_call_of_an_unmodified_script(options, steps, given, cli):
    Path("job").mkdir()
    Path("job/train.py").write_text(SCRIPT)
    Path("job/helper.py").write_text("SCALE = 10.0")
    done = python("-m", "traceglass", "run", "-o", "t.tgtrace", *options, "job/train.py", "-o", "1")

    assert (done.returncode, done.stdout) == (0, "__main__ ['-o', '1']\n")
    assert "No faults found" in done.stderr
    assert cli.json("info", "t.tgtrace")["title"] == steps
    assert traceglass.open("t.tgtrace").value("input").numpy().tolist() == [given] * 2


def test_run_says_when_there_was_no_such_call():
    Path("idle.py").write_text("import torch; torch.nn.Tanh()(torch.ones(1))")
    done = python("-m", "traceglass", "run", "--module", "Tanh", "--call", "1", "idle.py")

    assert done.returncode == 2
    assert "the script called Tanh 1 times" in done.stderr


def test_each_rank_writes_its_own_file_and_collectives_carry_dependence(cli, monkeypatch):
    job = """
    import torch, torch.distributed as dist, traceglass
    import torch.distributed._functional_collectives as functional
    dist.init_process_group("gloo")
    rank = dist.get_rank()

    def step(x):
        total, parts, theirs = x * 1, [torch.empty(2), torch.empty(2)], torch.empty(2)
        dist.all_reduce(total, async_op=True).wait()
        dist.all_gather(parts, x + 100)
        for request in [dist.irecv(theirs, 1 - rank), dist.isend(x * 10, 1 - rank)]:
            request.wait()
        return total, parts[1], functional.all_reduce(x, "max", dist.group.WORLD), theirs

    traceglass.record(step, torch.full((2,), rank + 1.0), path="step.tgtrace")
    dist.destroy_process_group()
    """
    Path("job.py").write_text(textwrap.dedent(job))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    local = "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"
    done = python("-m", "torch.distributed.run", "--nproc-per-node=2", *local, "job.py")
    assert done.returncode == 0, done.stderr

    files = ["step.rank0.tgtrace", "step.rank1.tgtrace"]
    for trace, received in zip(map(traceglass.open, files), (20, 10), strict=True):
        assert [output.depends for output in trace.outputs] == ["input"] * 3 + ["unknown"]
        assert [trace.value(f"out[{i}]").numpy()[0] for i in range(4)] == [3, 102, 2, received]
        assert [(f.kind, f.output) for f in trace.findings] == [("no-input-dependence", "out[3]")]
    reports = json.loads(cli("check", *files, "--json").stdout)
    assert [report["path"] for report in reports] == files


def test_the_example_in_the_readme_runs(monkeypatch, capsys):
    readme = (Path(__file__).parents[2] / "README.md").read_text()
    shown = []
    monkeypatch.setattr(traceglass.Trace, "show", lambda trace: shown.append(trace))
    exec(readme.split("```python\n")[1].split("```")[0], {})

    printed = capsys.readouterr().out
    assert "error: out[1] does not depend on any input" in printed
    assert "probably left the trace through numpy()" in printed
    assert len(shown) == 1
