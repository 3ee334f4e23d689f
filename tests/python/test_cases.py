"""Each small program gives exactly its verdicts, findings and lines."""

import contextlib

import pytest
import torch
import trace_cases

import traceglass


@pytest.mark.parametrize("case", trace_cases.CASES, ids=lambda case: case.name)
def test_case_gives_its_verdicts_findings_and_lines(case):
    fn, args = case.build()
    raises = "exception" in case.findings
    with pytest.raises(RuntimeError) if raises else contextlib.nullcontext():
        traceglass.record(fn, args, path="case.tgtrace")
    trace = traceglass.open("case.tgtrace")

    faults = [finding for finding in trace.findings if finding.severity != "note"]
    assert tuple(output.depends for output in trace.outputs) == case.outputs
    assert sorted(finding.kind for finding in faults) == sorted(case.findings)
    assert {f.kind: f.line for f in faults if f.line is not None} == case.blame()
    assert {f.file for f in faults if f.file is not None} <= {trace_cases.__file__}


REPEATABLE = [c for c in trace_cases.CASES if not c.findings & {"exception", "uninitialized-read"}]


@pytest.mark.parametrize("case", REPEATABLE, ids=lambda case: case.name)
def test_recording_changes_neither_result_nor_random_state(case):
    fn, args = case.build()
    plain, plain_state = fn(*args), torch.get_rng_state()
    fn, args = case.build()
    trace = traceglass.record(fn, args)

    torch.testing.assert_close(trace.result, plain, rtol=0, atol=0, equal_nan=True)
    assert torch.equal(torch.get_rng_state(), plain_state)
