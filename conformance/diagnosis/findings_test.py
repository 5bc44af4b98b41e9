"""What a finding says of a port with a known fault."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from conformance.tests.support import karat

PLANTED = Path("conformance/planted/libplanted.so").absolute()
ODD = Path("conformance/tests/libodd.so").absolute()
POOLS = "--filter=max_pool2d/f32/nchw/2x3x*"
FEW = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"


def planted(name, *words):
    return karat("run", PLANTED, *words, KARAT_PLANTED=name)


def again(finding, **environment):
    return karat(*shlex.split(finding["repeat"])[1:], **environment)


@pytest.mark.parametrize(
    ("fault", "cases", "rule", "shared"),
    [
        ("odd_last_row_dropped", "max_pool2d/f32/nchw/2x3x*", "GEN-6", "only the last row"),
        ("odd_last_row_dropped", "max_pool2d/f32/nchw/2x3x*", "GEN-6", "output height % 2 = 1"),
        ("partial_group_takes_last_values", "random_bits/u32/??/*", "RAND-3", "% 4 != 0"),
        ("top_and_left_swapped", "max_pool2d/f32/nchw/2x3x*", "POOL-3", "padding"),
        ("count_include_pad_ignored", "avg_pool2d/f32/nchw/2x3x*", "POOL-7", "pad is true"),
        ("counter_has_32_bits", "random_bits/u32/269/*", "RAND-2", None),
        ("pool_flushes_undeclared", "max_pool2d/f32/nchw/?x[12]x*", "GEN-1", "has a subnormal"),
        ("only_source_alignment_tested", "slice/f32/*dst?", "GEN-5", "the output is misaligned"),
        ("only_target_alignment_tested", "slice/f32/*dst?", "GEN-5", "an input is misaligned"),
        ("remembers_result_by_address", "max_pool2d/f32/nchw/2x3x4*", "GEN-8", "same addresses"),
        ("shares_rounded_to_vectors", "max_pool2d/f32/nchw/2x3x*", "GEN-8", "than one thread"),
        ("no_lower_bound", "sparse_validate/*/rows?/*", "SPARSE-4", "is out_of_bounds"),
        ("shrink_beats_new_axis", "strided_slice/*", "SLICE-5", "and shrink_axis_mask share a bit"),
        ("bias_from_first_pack", "winograd_output/f32/1x*", "WINO-6", "from filter 4 on"),
    ],
)
def test_one_bug_is_one_finding_that_says_what_is_wrong(fault, cases, rule, shared):
    done = planted(fault, f"--filter={cases}")
    (finding,) = done.findings
    assert finding["count"] == sum(case["fell_short"] for case in done.cases)
    assert finding["rule"] == rule
    assert finding["title"] in done.out
    assert finding["text"].splitlines()[0] in done.out
    assert shared is None or any(shared in line for line in finding["shared"]), finding["shared"]
    assert finding["case"]["elements"] <= 256
    repeated = again(finding, KARAT_PLANTED=fault)
    assert (repeated.status, [case["id"] for case in repeated.cases]) == (
        1,
        [finding["case"]["id"]],
    )
    assert again(finding, KARAT_PLANTED="nothing").statuses == {"exact"}


def test_a_bug_in_a_stage_is_not_found_again_in_the_convolution():
    (finding,) = planted("filter_flipped", "--filter=winograd_[fc]*/f32/[12]x[345]x*").findings
    assert (finding["rule"], finding["ops"]) == ("WINO-5", ["winograd_filter", "winograd_conv2d"])


def test_two_bugs_are_two_findings():
    done = karat(
        "run", ODD, FEW, "--filter=slice/f32/65/*/align64", ODDITY="always_copy write_after"
    )
    assert [(each["rule"], each["case"]["status"]) for each in done.findings] == [
        ("GEN-3", "fail"),
        ("SLICE-9", "bounded"),
    ]


def test_a_large_case_is_shrunk_to_the_least_that_fails():
    (finding,) = planted(
        "maximum_starts_at_smallest_positive", "--filter=*/nchw/2x3x8x4/k2x2s2x2/negative"
    ).findings
    assert finding["case"]["elements"] == 2
    assert finding["case"]["params"]["kernel"] == [1, 1]


def test_without_diagnosis_the_case_is_the_suites_own():
    (finding,) = planted("odd_last_row_dropped", POOLS, "--no-diagnosis").findings
    assert "shrunk" not in finding["case"]["id"]
    assert finding["matches"] == []


def test_a_shrunk_id_keeps_its_meaning(tmp_path):
    base = "max_pool2d/f32/nchw/2x3x4x6/k2x2s2x2/bell"
    shrunk = f"{base}/shrunk_input1x1x2x3@1,2,1,3+stride1,1"
    assert karat("export", tmp_path, f"--filter={base}", f"--filter={shrunk}").status == 0
    whole, part = (load_file(tmp_path / f"{each}.safetensors") for each in (base, shrunk))
    assert (part["input"] == whole["input"][1:, 2:, 1:3, 3:]).all()
    assert part["output"].shape == (1, 1, 1, 2)
    for changes in (
        "input3x3x4x6",
        "input1x1x2x3@0,0,3,0",
        "input1x1",
        "stride1,1",
        "layout1",
        "x",
        "",
    ):
        assert "no case matches" in karat("list", f"--filter={base}/shrunk_{changes}").complaint()


@pytest.mark.parametrize(
    ("change", "cases", "words"),
    [
        ("sums_in_16_bits", "avg_pool2d/f16/nchw/2x3x*", "The sum is rounded to 16 bits"),
        ("counter_has_32_bits", "random_bits/u32/269/*", "does not carry out of its first word"),
        ("fused_transforms", "winograd_input/f32/1x?x?x?/*", "fused multiply-add"),
    ],
)
def test_a_known_fault_or_variant_is_recognised(change, cases, words):
    done = planted(change, f"--filter={cases}", "--level=exact")
    assert any(
        each["name"] == change and each["same_values"] for each in done.findings[0]["matches"]
    )
    assert words in done.out


def test_an_unknown_fault_matches_nothing_and_chance_is_no_condition():
    (finding,) = karat("run", ODD, POOLS, ODDITY="wrong_value").findings
    assert finding["matches"] == []
    assert (finding["shared"], finding["always"]) == (
        ["only when width = 6", "only the first element"],
        True,
    )
    (finding,) = karat("run", ODD, FEW, ODDITY="wrong_value").findings
    assert finding["shared"] == []


def test_the_picture_shows_where_the_errors_lie():
    (finding,) = planted("odd_last_row_dropped", POOLS).findings
    picture = finding["map"]
    assert picture["axes"][0] == "row"
    *right, last = (set(row) for row in picture["rows"])
    assert (right, last) == ([{"0"}] * len(right), {"9"})


def test_recorded_files_get_findings_too(tmp_path):
    karat("export", tmp_path, "--filter=avg_pool2d/f32/nchw/2x3x*countpad/bell")
    for path in tmp_path.rglob("*.safetensors"):
        tensors, metadata = load_file(path), safe_open(path, "numpy").metadata()
        params = json.loads(metadata["params"]) | {"count_include_pad": False}
        save_file(tensors, path, metadata | {"params": json.dumps(params)})
    (finding,) = karat("check", tmp_path).findings
    assert finding["rule"] == "POOL-7"
    assert again(finding).status == 1


@pytest.mark.parametrize(
    ("fault", "cases", "said"),
    [
        (
            "maximum_starts_at_smallest_positive",
            "max_pool2d/f32/nchw/2x3x8x4/*",
            "element 0: expected",
        ),
        ("stores_whole_last_vector", "philox_block/*/3/*", "was overwritten"),
        ("prefetches_by_loading", "sparse_validate/*/rows3/*", None),
        ("only_source_alignment_tested", "slice/f32/*dst4", None),
        ("remembers_result_by_address", "winograd_conv2d/f32/1x3x3x*", "expected"),
        ("leaves_rounding_changed", "random_int/i64/5/*", "the direction of rounding"),
        ("count_rounded_down", "strided_slice/u8/5x7x19/*", "an output's extent"),
        ("view_ignores_alignment", "slice/f32/65/*", "the view's offset"),
        ("reports_row_before", "sparse_to_dense/*/rows9/*", "error_index"),
        ("zero_stride_means_kernel", "avg_pool2d/f32/*s0*", "karat_status"),
        ("norm_takes_weight_as_dense", "rms_norm/f16/input=3x9?/*", "expected"),
        ("norm_takes_output_as_dense", "rms_norm/f32/input=3x9?/*", "was overwritten"),
        ("norm_redoes_last_vector", "rms_norm/f32/input=3x9?/weight*", "expected"),
        ("norm_reads_absent_weight", "rms_norm/f32/input=3x9?/*", None),
        ("norm_accepts_negative_epsilon", "rms_norm/f32/*=-1e-05/*", "karat_status"),
    ],
)
def test_a_reproducer_fails_with_the_bug_and_passes_without(tmp_path, fault, cases, said):
    done = planted(fault, f"--filter={cases}", f"--reproducers={tmp_path}/new")
    case_file, program = done.findings[0]["files"]
    assert karat("check", case_file).statuses == {"exact"}
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-Ireference/include"]
    subprocess.run(["gcc", *flags, program, PLANTED, "-lm", "-o", tmp_path / "run"], check=True)
    wrong, right = (
        subprocess.run(
            tmp_path / "run",
            env=os.environ | {"KARAT_PLANTED": each},
            capture_output=True,
            text=True,
            check=False,
        )
        for each in (fault, "nothing")
    )
    assert (wrong.returncode == 1 and said in wrong.stdout) if said else wrong.returncode < 0
    assert (right.returncode, right.stdout) == (0, "nothing differs\n")


def test_a_reproducer_uses_the_ports_own_memory(tmp_path):
    oddity = "device_memory scratch wrong_value"
    program = karat("run", ODD, FEW, f"--reproducers={tmp_path}", ODDITY=oddity).findings[0][
        "files"
    ][1]
    subprocess.run(
        ["gcc", "-Ireference/include", program, ODD, "-lm", "-o", tmp_path / "run"], check=True
    )
    statuses = [
        subprocess.run(tmp_path / "run", env={"ODDITY": each}, check=False).returncode
        for each in (oddity, "device_memory scratch", "device_memory full")
    ]
    assert statuses == [1, 0, 2]
