"""Timing, and the rows that the benchmarks report."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One figure of ours beside a peer's. Their ratio should be at most `target`."""

    work: str
    ours: float
    peer: float
    peer_name: str
    target: float | None = None
    unit: str = "s"


def median_seconds(runs: Mapping[str, Callable[[], object]], rounds: int = 5) -> dict[str, float]:
    """Time each of `runs` in turn, so that all meet the same noise, after one round to warm up."""
    times: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds + 1):
        for name, run in runs.items():
            gc.collect()
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
