"""PyTorch's own OpInfo samples, recorded and replayed.

Run this file to try every sample and print the tables of docs/operators.md. It exits with status 1
if a result is wrong. Arguments restrict it to the OpInfos with those names.
"""

import random
import re
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves

import traceglass

DTYPES = (torch.float32, torch.bfloat16, torch.int64, torch.bool)

# An OpInfo may be several steps, whose rounding adds up, so these are wider than for one step.
TOLERANCES = {torch.float64: 1e-6, torch.float32: 1e-4, torch.float16: 1e-2, torch.bfloat16: 5e-2}

# For the table of refusals: the first pattern that matches an operator's name gives its row.
CAUSES = {
    "The engine lacks this linear algebra": "linalg|cholesky|geqrf|ormqr|^lu_|triangular_solve",
    "The engine has no complex or sparse tensors": "fft|complex|polar|angle|sparse|conj",
    "The engine lacks these special functions": "^special_|gamma|^i0$",
    "There is no kernel, or none for these arguments": "",
}


@dataclass(frozen=True)
class Verdict:
    """What became of one sample: `computed`, `random`, `refused` or `wrong`, and why."""

    kind: str
    reason: str = ""


def samples_of(op, dtype):
    if dtype not in op.supported_dtypes("cpu"):
        return []
    # Each sample is seeded. Seeding the absent accelerators too takes longer than the replay.
    with mock.patch("torch.manual_seed", torch.default_generator.manual_seed):
        return list(op.sample_inputs("cpu", dtype))


def difference(ours, theirs):
    """Say how a replayed output differs from PyTorch's by more than rounding, if it does."""
    if ours is None:
        return "an output is unavailable"
    tolerance = TOLERANCES.get(theirs.dtype, 0)
    expected = (theirs.double() if tolerance else theirs).numpy(force=True)
    if ours.shape != expected.shape:
        return f"sizes {ours.shape} instead of {expected.shape}"
    if tolerance:
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
        close = np.isclose(ours, expected, rtol=0, atol=tolerance * scale, equal_nan=True)
    else:
        close = (ours == expected) | ((ours != ours) & (expected != expected))
    return None if close.all() else f"{ours[~close][:3]} instead of {expected[~close][:3]}"


def comparable_outputs(op, sample, trace, replay):
    """Pair the replayed outputs with PyTorch's, in the form in which PyTorch specifies them."""
    expected = [leaf for leaf in tree_leaves(trace.result) if isinstance(leaf, torch.Tensor)]
    pairs = list(zip(replay.outputs, expected, strict=True))
    if op.has_nondeterministic_output or "empty" in op.name or "resize" in op.name:
        return []
    if op.name in ("sort", "argsort") and not sample.kwargs.get("stable") and sample.input.ndim:
        # Equal elements may come in any order, so what the indices pick is compared.
        dim = sample.args[0] if sample.args else sample.kwargs.get("dim", -1)
        ours, theirs = pairs.pop()
        picked = sample.input.double().gather(dim, torch.tensor(ours))
        pairs.append((picked.numpy(), sample.input.double().gather(dim, theirs)))
    return pairs


def refusal(gap):
    return re.sub(r", and its .*", "", gap["message"])


def judge(op, sample, path):
    """Record one sample and replay it. Return None if PyTorch itself rejects the sample."""

    def run():
        return op(sample.input, *sample.args, **sample.kwargs)

    try:
        run()
    except Exception:
        return None
    trace = traceglass.record(run, (), path=path)
    replay = trace.replay()
    if replay.mismatches:
        return Verdict("wrong", replay.report)
    refusals = [refusal(gap) for gap in replay.gaps if refusal(gap) != "it is random"]
    if refusals:
        return Verdict("refused", refusals[0])
    for ours, theirs in comparable_outputs(op, sample, trace, replay):
        if theirs.layout == torch.strided and (found := difference(ours, theirs)):
            return Verdict("wrong", found)
    return Verdict("random" if replay.reused else "computed")


def verdicts(ops, dtype, path, per_op=None):
    """Yield a name and a verdict for each sample, or for a seeded choice of `per_op` of each op."""
    for op in ops:
        samples = list(enumerate(samples_of(op, dtype)))
        if per_op is not None and len(samples) > per_op:
            samples = random.Random(f"{op.full_name} {dtype}").sample(samples, per_op)
        for number, sample in samples:
            if verdict := judge(op, sample, path):
                yield f"{op.full_name}, sample {number}", verdict


def print_refusals(refusals):
    by_cause = defaultdict(Counter)
    for reason, count in refusals.items():
        operator = reason.rpartition("::")[2].partition(".")[0]
        causes = (cause for cause, pattern in CAUSES.items() if re.search(pattern, operator))
        by_cause[next(causes) if "no kernel" in reason else reason][operator] += count
    print("\n| Refused because | Samples | Operators |\n|---|---|---|")
    for cause, operators in sorted(by_cause.items(), key=lambda item: -item[1].total()):
        names = ", ".join(f"`{name}`" for name in sorted(operators))
        print(f"| {cause} | {operators.total():,} | {names} |")


def main(names):
    warnings.simplefilter("ignore")
    ops = [op for op in op_db if not names or op.name in names]
    kinds = ("computed", "random", "refused", "wrong")
    refusals, wrong = Counter(), []
    print("| dtype | Samples | Computed | Random | Refused | Wrong |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for dtype in DTYPES:
            counts = Counter()
            for name, verdict in verdicts(ops, dtype, Path(folder, "sample.tgtrace")):
                counts[verdict.kind] += 1
                if verdict.kind == "refused":
                    refusals[verdict.reason] += 1
                elif verdict.kind == "wrong":
                    wrong.append(f"{name}, {dtype}: {verdict.reason}")
            cells = " | ".join(f"{n:,}" for n in (counts.total(), *map(counts.__getitem__, kinds)))
            print(f"| {str(dtype).removeprefix('torch.')} | {cells} |", flush=True)
    print_refusals(refusals)
    print("", *wrong, sep="\n")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
