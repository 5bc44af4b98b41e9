"""Findings of ports with more than one bug, and the waivers that are written from them."""

import shlex
from pathlib import Path

import pytest

from conformance.tests.support import karat

PORT = Path("conformance/diagnosis/libdrafts.so").absolute()
PLANTED = Path("conformance/planted/libplanted.so").absolute()
MAXIMA, AVERAGES = (f"--filter={op}_pool2d/f32/nchw/[12]x[123]x*" for op in ("max", "avg"))


@pytest.fixture
def run(tmp_path):
    def run(mistakes, cases, *conditions, words=("--no-diagnosis",)):
        (tmp_path / "known").write_text("".join(f"*/* {each} Why.\n" for each in conditions))
        return karat("run", PORT, cases, *words, f"--waivers={tmp_path}/known", MISTAKES=mistakes)

    return run


def names_in(finding):
    return [each["name"] for each in finding["matches"]]


def test_what_no_convention_explains_comes_first(run, tmp_path):
    first, second = run("nan rare", MAXIMA).findings
    assert (names_in(first), names_in(second)) == ([], ["nan-dropped"])
    assert first["count"] < second["count"]
    assert "got 42" in first["case"]["detail"]

    shards = [tmp_path / name for name in "123"]
    for path in shards:
        run(
            "nan rare", MAXIMA, words=["--no-diagnosis", f"--shard={path.name}/3", f"--json={path}"]
        )
    out = karat("report", "merge", *shards, f"--json={tmp_path}/all").out
    assert 0 < out.index("got 42") < out.index("Finding 2 of 2") < out.index("nan-dropped")


def test_waivers_for_two_conventions_cover_a_case_that_shows_both(run):
    one = run("nan lowest", MAXIMA, "matches=nan-dropped")
    assert "lowest-start+nan-dropped" in {case.get("matches") for case in one.cases}
    assert one.status == 1
    assert run("nan lowest", MAXIMA, "matches=nan-dropped", "matches=lowest-start").status == 0
    assert run("nan lowest", MAXIMA, "matches=lowest-start+nan-dropped").status == 0
    assert run("nan lowest rare", MAXIMA, "matches=lowest-start+nan-dropped").status == 1


@pytest.mark.parametrize(
    "condition", ["rule=POOL-7", "matches=whole-window-divisor", "matches=divisor_counts_overhang"]
)
def test_a_waiver_for_the_divisor_covers_that_and_no_other_bug(run, condition):
    assert run("area", AVERAGES, condition).status == 0
    (finding,) = run("area rare", AVERAGES, condition).findings
    assert "got 42" in finding["case"]["detail"]


def test_a_rule_that_is_inferred_from_a_clue_covers_its_finding_alone(run):
    assert [each["rule"] for each in run("one_more", AVERAGES).findings] == ["POOL-7"]
    done = run("one_more", AVERAGES, "rule=POOL-7", words=["--no-diagnosis", "--fail-fast"])
    waived = [case for case in done.cases if case["status"] == "waived"]
    assert (done.status, done.findings, done.report["complete"]) == (0, [], True)
    assert len(waived) == done.report["waivers"][0]["waived"] > 0
    assert len(waived) == done.report["ports"][0]["counts"]["waived"]
    (finding,) = run("one_more rare", AVERAGES, "rule=POOL-7").findings
    assert "got 42" in finding["case"]["detail"]


@pytest.mark.long
def test_a_rule_that_an_experiment_shows_covers_its_finding(run):
    assert [each["rule"] for each in run("aligned", MAXIMA, words=[]).findings] == ["GEN-5"]
    assert run("aligned", MAXIMA, "rule=GEN-5", words=[]).status == 0
    assert run("aligned rare", MAXIMA, "rule=GEN-5", words=[]).status == 1


@pytest.mark.long
def test_each_finding_shows_a_case_of_its_own_bug(run):
    bugs = {"POOL-7": "area", "POOL-3": "rare"}
    findings = run("area rare", AVERAGES, words=[]).findings
    assert {each["rule"] for each in findings} == bugs.keys()
    for finding in findings:
        words = shlex.split(finding["repeat"])[1:]
        assert karat(*words, "--no-diagnosis", MISTAKES=bugs[finding["rule"]]).status == 1


@pytest.mark.long
@pytest.mark.parametrize(
    ("fault", "cases"),
    [
        ("odd_last_row_dropped", "max_pool2d/f32/nchw/2x3x*"),
        ("top_and_left_swapped", "max_pool2d/f32/nchw/2x3x*"),
        ("count_include_pad_ignored", "avg_pool2d/f32/nchw/2x3x*"),
        ("counter_has_32_bits", "random_bits/u32/269/*"),
        ("pool_flushes_undeclared", "max_pool2d/f32/nchw/?x[12]x*"),
        ("only_source_alignment_tested", "slice/f32/*dst?"),
        ("remembers_result_by_address", "max_pool2d/f32/nchw/2x3x4*"),
        ("shares_rounded_to_vectors", "max_pool2d/f32/nchw/2x3x*"),
        ("no_lower_bound", "sparse_validate/*/rows?/*"),
        ("shrink_beats_new_axis", "strided_slice/*"),
        ("filter_flipped", "winograd_[fc]*/f32/[12]x[345]x*"),
        ("stores_whole_last_vector", "philox_block/*/3/*"),
        ("leaves_rounding_changed", "random_int/i64/5/*"),
    ],
)
def test_what_a_finding_prints_works_in_a_waiver(tmp_path, fault, cases):
    def run(*words):
        return karat("run", PLANTED, f"--filter={cases}", *words, KARAT_PLANTED=fault)

    (finding,) = run().findings
    for condition in (
        f"rule={finding['rule']}",
        *(f"matches={each}" for each in names_in(finding)),
    ):
        (tmp_path / "known").write_text(f"*/* {condition} Why.")
        done = run(f"--waivers={tmp_path}/known")
        assert done.status == 0, condition + done.out


def test_a_stray_tap_is_a_value_that_could_have_been_read():
    dilated = "--filter=max_pool2d/f32/nchw/1x?x?x?/k*d2*"
    done = karat("run", PLANTED, dilated, "--no-diagnosis", KARAT_PLANTED="skips_last_element")
    assert (done.status, {case.get("matches") for case in done.cases}) == (1, {None})
