"""cuRAND's Philox is the spec's."""

import re

from conformance.adapters.native import suite


def test_every_sound_call_is_exact():
    done = suite.run("curand", suite.RANDOM)
    assert re.match(r"cuRAND \d+\.\d+", suite.device(done))
    assert done.statuses == {"exact", "unsupported"}
    passed = suite.passed(done)
    assert passed["philox_block/u32"] > 100
    for dtype in ("u32", "i32", "u64", "i64"):
        assert passed[f"random_bits/{dtype}"] > 300
