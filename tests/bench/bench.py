"""Runs the benchmarks beside their peers: `./dev bench [NAME...]`.

Each `bench_<name>.py` has a function `rows(programs)` that yields `measure.Row`s. It runs in a
scratch folder, and `programs` is the folder of the built programs.
"""

import argparse
import contextlib
import importlib
import tempfile
import warnings
from pathlib import Path

import torch

import traceglass

NAMES = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)


def amount(value, unit):
    return f"{value * 1000:.4g} ms" if unit == "s" else f"{value:.4g} {unit}"


def main():
    parser = argparse.ArgumentParser(description="Run the benchmarks beside their peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}")
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()}")
    warnings.simplefilter("ignore")
    programs = Path(traceglass.__file__).parents[2] / "bin"

    missed = 0
    print("| Work | Traceglass | Peer | Ratio | Target |\n|---|---|---|---|---|")
    for name in names:
        torch.manual_seed(0)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            for row in importlib.import_module(f"bench_{name}").rows(programs):
                ratio = row.ours / row.peer
                is_missed = row.target is not None and ratio > row.target
                missed += is_missed
                target = "" if row.target is None else f"{row.target:g}{', missed' * is_missed}"
                peer = f"{amount(row.peer, row.unit)} ({row.peer_name})"
                cells = row.work, amount(row.ours, row.unit), peer, f"{ratio:.2f}", target
                print(f"| {' | '.join(cells)} |", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
