"""Checking long traces, and the growth of a trace with in-place updates."""

import functools
import subprocess

import torch
import workloads
from measure import Row, median_seconds

import traceglass


def updates(count):
    def program(x):
        cache = torch.zeros(10_000, 2500)
        for row in range(count):
            cache[row % 10_000] = x * row
        return cache[0]

    return program, (torch.randn(2500),)


def rows(programs):
    def run(*command):
        return lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    path = traceglass.record(*workloads.small_steps(1_000_000), values="none").path
    seconds = median_seconds(
        {
            "check": run(programs / "traceglass", "check", path),
            "rows": run(programs / "traceglass-bench-rows", path),
        }
    )
    yield Row("check, a million steps", seconds["check"], seconds["rows"], "reading its steps", 4)

    sizes = {}

    def record(count):
        trace = traceglass.record(*updates(count))
        sizes[count] = trace.path.stat().st_size / 2**20
        trace.path.unlink()

    seconds = median_seconds({n: functools.partial(record, n) for n in (10_000, 20_000)}, 3)
    work = "20,000 updates of a 100 MB cache"
    yield Row(f"Time of {work}", seconds[20_000], seconds[10_000], "10,000 updates", 2.2)
    yield Row(f"Size of {work}", sizes[20_000], sizes[10_000], "10,000 updates", 2.2, "MiB")
