"""Each example passes, and fails with one slip in its kernel."""

from pathlib import Path

import pytest

from conformance.tests.support import karat

SLIPS = {
    "adam": ("np.sqrt(1 - beta2**step) + epsilon", "np.sqrt(1 - beta2**step)"),
    "add_rms_norm": ("(1 / h.shape[-1])", "(1 / (h.shape[-1] + h.shape[-1] % 2))"),
    "cross_entropy": ("np.finfo(np.float32).min", "np.float32(0)"),
    "layer_norm_gradient": (" + weighted.mean(axis=1, keepdims=True)", ""),
    "pooling": (
        "-(-(i + 1) * length // count)",
        "max((i + 1) * length // count, i * length // count + 1)",
    ),
    "selective_scan": ("while reach < len(x)", "while reach < min(len(x), 64)"),
    "swiglu": ("1.4426950408889634", "1.4427"),
}


def test_every_example_is_tested():
    assert {path.stem for path in Path("examples").glob("*.py")} == {*SLIPS, "examples_test"}


def passes(name, *options):
    run = karat("run", f"examples/{name}.py", "--filter=user.*", "--filter=user.*/large", *options)
    assert run.status == 0, run.out + run.err
    counts = run.report["ports"][0]["counts"]
    assert counts["exact"] + counts["bounded"] > 100


@pytest.mark.parametrize("name", SLIPS)
def test_a_sample_passes(name):
    passes(name, "--shard=1/10")


@pytest.mark.long
@pytest.mark.parametrize("name", SLIPS)
def test_it_passes(name):
    passes(name)


@pytest.mark.long
@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_fails(name, tmp_path):
    source, (right, wrong) = Path("examples", f"{name}.py").read_text(), SLIPS[name]
    assert source.count(right) == 1
    (tmp_path / "slip.py").write_text(source.replace(right, wrong))
    run = karat("run", tmp_path / "slip.py", "--fail-fast", "--no-diagnosis")
    assert [each["rule"] for each in run.findings] == ["USER-2"]
