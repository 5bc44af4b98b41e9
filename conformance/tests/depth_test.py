"""Fresh cases, enumerations and huge cases, from the command line."""

import re
import shutil

import pytest
import xxhash

from conformance.tests.support import empty_folder_in_copy, karat
from golden import model, survey

PLANTED = "conformance/planted/libplanted.so"
THIN = "--filter=slice/u8/2147483904/begin2147483827/*/huge_tensor"


def ids_of(done):
    return [case["id"] for case in done.cases]


@pytest.fixture(scope="module", name="drawn")
def _drawn():
    """Sixty of each operation. They are named, so that no clock decides how many there are."""
    return karat("list", *(f"--filter=*/fresh_{number:x}" for number in range(60))).out.split()


def until_the_first_failure(*words):
    """The ids of a fresh run that ends at a case, and not at a time."""
    words = ["--fresh=600", "--fail-fast", "--no-diagnosis", "--filter=*_pool2d/*", *words]
    done = karat("run", PLANTED, *words, KARAT_PLANTED="odd_last_row_dropped")
    assert done.status == 1
    return done


def test_one_seed_gives_one_sequence_and_no_seed_a_new_one():
    first, again, other = (until_the_first_failure(f"--seed={seed}") for seed in (10, 10, 13))
    assert first.report["fresh"] == {"seconds": 600, "seed": 10}
    assert "--seed 10" in first.out
    assert len(first.cases) > 3
    assert {case["op"] for case in first.cases} == {"max_pool2d", "avg_pool2d"}
    assert ids_of(first) == ids_of(again)
    assert set(ids_of(first)).isdisjoint(ids_of(other))
    one, another = (until_the_first_failure() for _ in range(2))
    assert set(ids_of(one)).isdisjoint(ids_of(another))


def test_a_fresh_failure_repeats_from_its_id():
    fault = {"KARAT_PLANTED": "odd_last_row_dropped"}
    words = ["--fresh=600", "--seed=1", "--fail-fast", "--filter=max_pool2d/*"]
    found = karat("run", PLANTED, *words, **fault)
    assert [case["fell_short"] for case in found.cases].count(True) == 1
    last = found.cases[-1]
    assert karat("run", PLANTED, "--filter", last["id"], **fault).cases == [last]

    shrunk = found.findings[0]["case"]["id"]
    assert shrunk.startswith(f"{last['id']}/shrunk_")
    assert f"--filter '{shrunk}'" in found.out
    assert karat("run", PLANTED, "--filter", shrunk, **fault).statuses == {"fail"}


def test_fresh_cases_are_valid_and_invalid_and_the_model_agrees(drawn, tmp_path):
    assert karat("export", tmp_path, *(f"--filter={each}" for each in drawn)).status == 0
    findings = survey.survey(tmp_path)
    assert sorted(findings) == sorted(drawn)
    assert [each.id for each in findings.values() if each.difference] == []
    kinds = {(each.id.partition("/")[0], each.refused) for each in findings.values()}
    assert len(kinds) == len(model.OPERATIONS) * 2

    # Users keep ids, so no release may change what a number stands for.
    groups = {
        r"(philox|random|slice|strided|sparse|max_|avg_|winograd)": "0f574416a775628c",
        r"rms_norm/": "8b6bf32b2101552f",
        r"(cast|quantize|dequantize)/": "1db292c83e92665b",
        r"(quantized_)?(matmul|conv2d)/": "2093d6c4fb375789",
        r"(layer_norm|softmax|activation|rope|(paged_)?attention)/": "4f19d0430781b6dd",
    }
    assert all(any(re.match(group, each) for group in groups) for each in findings)
    lines = [f"{each} {findings[each].digest}\n" for each in sorted(findings)]
    assert groups == {
        group: xxhash.xxh3_64_hexdigest("".join(filter(re.compile(group).match, lines)).encode())
        for group in groups
    }


def test_a_port_is_given_only_what_it_has_kernels_for():
    done = karat("run", "conformance/tests/libodd.so", "--fresh=0.5")
    assert {case["op"] for case in done.cases} == {"max_pool2d", "avg_pool2d", "slice"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--fresh=0"], "--fresh takes seconds"),
        (["--fresh=soon"], "not 'soon'"),
        (["--fresh=nan"], "--fresh takes seconds"),
        (["--seed=1"], "--seed needs --fresh"),
        (["--fresh=1", "--seed=-1"], "--seed takes a whole number"),
        (["--fresh=1", "--filter=slice/*/landmarks"], "no fresh case matches"),
        (["--fresh=1", "--exclude=*"], "no case ran"),
        (["--filter=slice/f32/3/fresh_12"], "no case matches"),
        (["--memory=-1"], "--memory takes gigabytes"),
        (["--filter=philox_block/*", "--exclude=*/*"], "--exclude leaves no case"),
    ],
)
def test_what_cannot_be_done_gets_one_line(words, cause):
    assert cause in karat("run", "reference", *words).complaint()


def test_an_enumeration_is_checked_as_a_whole(tmp_path):
    one = "--filter=random_bits/u32/2x3/any/every_shape"
    assert karat("run", "reference", "--depth=full", one).statuses == {"exact"}
    folder = empty_folder_in_copy(tmp_path, "golden/manifests")
    shutil.copytree("golden/manifests", folder, dirs_exist_ok=True)
    text = (folder / "random.txt").read_text()
    (folder / "random.txt").write_text(re.sub(r"(u32/\*/every_shape) \w+", r"\1 0", text))
    done = karat("run", "reference", "--depth=full", one, KARAT_RUNFILES=str(tmp_path))
    assert "does not match its golden on random_bits/u32/*/every_shape" in done.complaint()


def test_the_reference_is_exact_on_every_enumeration():
    done = karat(
        "run",
        "reference",
        "--depth=full",
        "--no-guard-pages",
        "--filter=*/every_*",
        "--exclude=*/every_radius_and_angle",
    )
    assert (done.status, done.statuses) == (0, {"exact"})


@pytest.mark.parametrize(
    "cases",
    [
        THIN,
        "--filter=sparse_validate/i64/134283251x7/*/huge_tensor",
        "--filter=random_uniform/f64/268505457/*/huge_tensor",
    ],
)
def test_the_reference_is_exact_past_two_gigabytes(cases):
    done = karat("run", "reference", "--depth=full", cases)
    assert (done.status, done.statuses) == (0, {"exact"})


def test_a_huge_case_is_unsupported_beyond_the_memory_allowed(tmp_path):
    few = "--filter=philox_block/u32/3/any"
    done = karat("run", "reference", "--depth=full", "--memory=2", few, THIN)
    assert [case["status"] for case in done.cases] == ["exact", "unsupported"]
    assert done.cases[1]["detail"] == "it needs 2.1 GB (see --memory)"
    assert "left out 1 huge" in karat("export", tmp_path, "--depth=full", few, THIN).out
    assert "too large for files" in karat("export", tmp_path, "--depth=full", THIN).complaint()
