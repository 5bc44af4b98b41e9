"""Every kernel under Oclgrind, which checks each access and looks for races."""

import re

import pytest

from conformance.opencl.layer_calls import LAYERS, RARE, first_cases
from conformance.opencl.mocked import KERNELS, ROWS_PORT, change, run

# Small cases with ragged ends. In two of a case's placements its tensors touch the ends of their
# buffers, which is where Oclgrind sees a stray access.
TRANSFORMS = [
    "winograd_input/*/2x5x7x3/p1,2,2,0/bell",
    "winograd_output/*/2x36x2x3/size1x7/bell",
    "winograd_conv2d/*/1x4x5x8/filters8/p1,1,1,1/bell/src0_dst0",
]
CASES = [
    "philox_block/u32/5/any",
    "random_bits/*/37/any",
    "random_int/*/37/from-1000003to*/any",
    "random_uniform/f32/0/any",
    "random_*/*f*/21/any",
    "slice/u8/3x92/begin1,3/size2,89/align64",
    "slice/f16/3x96/begin1,32/size2,64/align64/src0_dst?",
    "slice/f32/3x48/begin1,16/size2,32/align64/src4_dst*",
    "strided_slice/f32/3x9/*",
    "slice/f64/3x24/begin1,8/size2,16/align64/src0_dst?",
    "slice/*/3x24/begin1,3/size2,21/align64",
    "strided_slice/*/2x5/*",
    "strided_slice/f16/67x8/begin0,1/end67,8/by1,1/*/align64",
    "sparse_validate/i64/7x11x13x17/order0,1,2,3/rows131/ascending+*@128*",
    "sparse_validate/*/rows19/descending",
    "sparse_*/none/*",
    "sparse_to_dense/*/13x17/*checked/rows99/landmarks+default_inf",
    "sparse_to_dense/i32/*/unchecked/rows33/duplicates",
    "sparse_reorder/*/rows33/duplicates",
    "sparse_reorder/f16/2147483964/order0/rows130/duplicates+swap@128",
    "*_pool2d/*/2x3x3x5/k3x3s2x2p1,1,1,1/bell",
    "*_pool2d/*/nhwc/1x4x7x9/*",
    "*_pool2d/*/nhwc/1x2x5x2/*d2x2*",
    "winograd_filter/*/19x3x3x6/bell+nan@place0",
    "winograd_conv2d/*/2x5x7x3/filters5/p0,0,0,0/bell",
    *TRANSFORMS,
]


def checked(folder, *filters, **settings):
    """The run, and what Oclgrind found."""
    log = folder / "oclgrind.log"
    launcher = f"oclgrind --data-races --uniform-writes --check-api --log {log}"
    return run(*filters, launcher=launcher, **settings), log.read_text()


def test_every_kernel_is_clean(tmp_path):
    launches = tmp_path / "launches"
    paths = set()
    for filters, settings in (
        (CASES, {}),
        (TRANSFORMS, {"port": ROWS_PORT}),
        (first_cases(LAYERS) + RARE, {"calls": LAYERS}),
    ):
        done, found = checked(tmp_path, *filters, **settings, MOCK_LAUNCHES=str(launches))
        # A run of some length reports its progress on standard error.
        errors = [line for line in done.err.splitlines() if not line.endswith(" 0 fell short")]
        assert (done.status, errors, done.statuses, found) == (0, [], {"exact"}, "")
        assert done.report["ports"][0]["device"].startswith("Oclgrind")
        paths |= {path for case in done.cases for path in case.get("paths", [])}

    source = "".join(path.read_text() for path in KERNELS.glob("*.cl"))
    # Oclgrind has no native half.
    kernels = set(re.findall(r"__kernel void (\w+)", source)) - {"probe_half"}
    assert set(launches.read_text().split()) == kernels
    assert paths >= {f"copy_units of {size}" for size in (1, 2, 4, 8, 16)}
    sums = ("", ", bytes", ", blocks", ", blocks of bytes")
    assert paths >= {kernel + each for kernel in ("tiles", "strips") for each in sums}
    assert paths >= {kernel + each for kernel in ("pixels", "channels") for each in sums[:2]}
    assert paths >= {"local rows", "long rows", "key blocks", "splits"}


@pytest.mark.parametrize(
    ("case", "find", "replacement", "finding"),
    [
        (
            "winograd_filter/f32/19x3x3x6/bell+nan@place0",
            "if (lanes == 4) return vload4",
            "if (lanes > 0) return vload4",
            "Invalid read",
        ),
        (
            "sparse_to_dense/i32/41/unchecked/rows33/duplicates",
            "sparse.has_repeats &&",
            "false &&",
            "Write-write data race",
        ),
    ],
    ids=["read past the end", "every duplicate is stored"],
)
def test_the_check_can_fail(tmp_path, case, find, replacement, finding):
    _, found = checked(tmp_path, case, **change(find, replacement))
    assert finding in found


def test_a_missing_barrier_is_found(tmp_path):
    calls = ["softmax f16 input=2x300"]
    unfenced = change("(&t, r.scale);\n  barrier(CLK_LOCAL_MEM_FENCE);", "(&t, r.scale);")
    _, found = checked(tmp_path, *first_cases(calls), calls=calls, **unfenced)
    assert "Read-write data race at local memory" in found
