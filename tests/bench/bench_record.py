"""Recording, counted until the file is closed. Overhead is the time added to a plain run."""

import json
import subprocess
import sys
from pathlib import Path

import torch
import workloads
from measure import Row, median_seconds
from torch.utils._debug_mode import DebugMode

import traceglass

WORKLOADS = {
    "ResNet-18": workloads.resnet18,
    "GPT-2 small, 64 tokens": workloads.gpt2,
    "5,000 steps on 16×16": workloads.small_steps,
}

LONG_RUN = """
import resource, torch, traceglass
def program(x):
    for _ in range(300):
        x = x + 1
    for _ in range(300_000):
        x[0] + 1
    return x
def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
x = torch.rand(4_000_000)
program(x)
before = peak()
traceglass.record(program, x)
print(peak() - before)
"""


def overheads(fn, args):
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
        seconds = median_seconds(runs)
    return {name: each - seconds["plain"] for name, each in seconds.items()}


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def rows(programs):
    for name, make in WORKLOADS.items():
        added = overheads(*make())
        yield Row(f'Overhead, "none": {name}', added["none"], added["jit"], "jit.trace", 0.5)
        yield Row(f'Overhead, "all": {name}', added["all"], added["debug"], "DebugMode", 0.5)

    engine = json.loads(output_of(programs / "traceglass-bench-recording"))
    ours = engine["recorded"] - engine["plain"]
    yield Row(f"Overhead from C++: {name}", ours, added["jit"], "jit.trace", 0.1)

    grown = float(output_of(sys.executable, "-c", LONG_RUN))
    yield Row("Memory added by 4.8 GB and 600,000 steps", grown, 512 + 16, "the limit", 1, "MiB")
