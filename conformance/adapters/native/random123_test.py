"""Random123's Philox is the spec's."""

import re

from conformance.adapters.native import suite


def test_every_sound_call_is_exact():
    done = suite.run("random123", (*suite.RANDOM, "random_uniform"))
    assert re.match(r"Random123 (\d+\.\d+|unknown)", suite.device(done))
    assert done.statuses == {"exact", "unsupported"}
    passed = suite.passed(done)
    assert passed["philox_block/u32"] > 100
    assert passed["random_uniform/f32"] > 300
    for dtype in ("u32", "i32", "u64", "i64"):
        assert passed[f"random_bits/{dtype}"] > 300
