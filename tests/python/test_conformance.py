"""A seeded choice of PyTorch's OpInfo samples replays to PyTorch's results."""

from collections import Counter

import pytest
from conformance import DTYPES, op_db, verdicts


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_no_sample_gives_a_wrong_result(dtype, tmp_path):
    found = dict(verdicts(op_db, dtype, tmp_path / "sample.tgtrace", per_op=1))
    assert {
        name: verdict.reason for name, verdict in found.items() if verdict.kind == "wrong"
    } == {}
    # Refusing a sample is never wrong, so it must not become the way to pass.
    kinds = Counter(verdict.kind for verdict in found.values())
    assert kinds["computed"] > 0.65 * kinds.total()
