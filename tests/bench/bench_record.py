"""Recording, counted until the file is closed. Overhead is the time added to a plain run."""

import json
import os
import subprocess
import sys
from pathlib import Path

import torch
import workloads
from measure import Row, median_seconds
from torch.utils._debug_mode import DebugMode

import traceglass

LONG_RUN = """
import pathlib, torch, traceglass
def program(x):
    for _ in range(300):
        x = x + 1
    for _ in range(300_000):
        x[0] + 1
    return x
def peak():
    # Unlike getrusage, this does not start at the peak of the parent process.
    status = pathlib.Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024
x = torch.rand(4_000_000)
program(x)
before = peak()
traceglass.record(program, x)
print(peak() - before)
"""


# In a process of its own, because it leaves PyTorch's functions wrapped. It saves no file.
TORCHLENS = """
import sys, torch, torchlens, measure, workloads
fn, args = getattr(workloads, sys.argv[1])()
class Program(torch.nn.Module):
    def forward(self, *args):
        return fn(*args)
model = fn if isinstance(fn, torch.nn.Module) else Program()
with torch.no_grad():
    print(measure.median_seconds({"trace": lambda: torchlens.trace(model, args)}, 1)["trace"])
"""


def time_recorders(fn, args):
    def with_debug_mode():
        with DebugMode(record_stack_trace=True, record_output=True):
            fn(*args)

    def remove_traces():
        for path in Path().glob("*.tgtrace"):
            path.unlink()

    runs = {
        "plain": lambda: fn(*args),
        "none": lambda: traceglass.record(fn, args, values="none"),
        "all": lambda: traceglass.record(fn, args),
        "jit": lambda: torch.jit.trace(fn, args, check_trace=False),
        "debug": with_debug_mode,
        "tidy": remove_traces,
    }
    with torch.no_grad():
        return median_seconds(runs)


def output_of(*command):
    paths = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}
    return subprocess.run(command, capture_output=True, text=True, check=True, env=paths).stdout


def rows(programs):
    for name, make in workloads.ALL.items():
        seconds = time_recorders(*make())
        added = {recorder: each - seconds["plain"] for recorder, each in seconds.items()}
        yield Row(f'Overhead, "none": {name}', added["none"], added["jit"], "jit.trace", 0.5)
        yield Row(f'Overhead, "all": {name}', added["all"], added["debug"], "DebugMode", 0.5)
        lens = float(output_of(sys.executable, "-c", TORCHLENS, make.__name__).split()[-1])
        yield Row(f'Whole run, "all": {name}', seconds["all"], lens, "TorchLens", 0.1)

    engine = json.loads(output_of(programs / "traceglass-bench-recording"))
    ours = engine["recorded"] - engine["plain"]
    yield Row(f"Overhead from C++: {name}", ours, added["jit"], "jit.trace", 0.1)

    grown = float(output_of(sys.executable, "-c", LONG_RUN))
    yield Row("Memory added by 4.8 GB and 600,000 steps", grown, 512 + 16, "the limit", 1, "MiB")
