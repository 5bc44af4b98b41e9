"""The driver and the worker, against a port that misbehaves in one way at a time."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from conformance.tests.support import KARAT, empty_folder_in_copy, karat

PORT = Path("conformance/tests/libodd.so").absolute()
# Four cases, of which the port misbehaves on the third.
FILTER = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"
LONG_LOOPS = "--filter=max_pool2d/f32/nchw/2x3x5x3/k[24]????????*x2s[24]????????*"
VICTIM = "max_pool2d/f32/nchw/2x3x4x6/k2x2s2x2/bell"


def run(oddity, *words):
    return karat("run", PORT, *(words or [FILTER]), ODDITY=oddity)


def victim_of(done):
    """The one case that is not exact, after which the run went on."""
    assert [case["status"] == "exact" for case in done.cases] == [True, True, False, True]
    assert "/2x3x4x6/" in done.cases[2]["id"]
    return done.cases[2]


@pytest.mark.parametrize(
    ("oddity", "status", "rule", "detail"),
    [
        ("crash", "crash", None, "signal 11"),
        ("abort", "crash", None, "signal 6"),
        ("exit", "crash", None, "exited with status 0"),
        ("orphan", "crash", None, "exited with status 0"),
        ("scribble", "crash", None, "not Karat's wire format"),
        ("write_after", "fail", "GEN-3", "wrote 4 bytes past the end of `output`"),
        ("write_before", "fail", "GEN-3", "wrote 1 byte before the start of `output`"),
        ("read_after", "crash", "GEN-3", "wrote 1 byte past the end of `input`"),
        ("read_before", "crash", "GEN-3", "wrote 1 byte before the start of `input`"),
        ("alter_input", "fail", "GEN-4", "wrote 5 bytes into `input`"),
        ("restore_input", "crash", "GEN-4", "wrote 5 bytes into `input`"),
        ("past_scratch", "fail", "GEN-3", "past the end of `scratch`"),
        ("device_memory write_after", "fail", "GEN-3", "4 bytes past the end of `output`"),
        ("device_memory alter_input", "fail", "GEN-4", "into `input`"),
        ("skip_first", "fail", "POOL-4", "never written"),
        ("wrong_value", "fail", "POOL-4", "1 of 36"),
        ("wrong_when_misaligned", "fail", "POOL-4", "output[0,0,0,0]"),
        ("wrong_when_aligned", "fail", "POOL-4", "output[0,0,0,0]"),
        ("wrong_without_indices", "fail", "POOL-4", "output[0,0,0,0]"),
        ("wrong_index", "fail", "POOL-5", "not in the window"),
        ("wrong_shape", "fail", "POOL-2", "expected f32[2,3,2,3]   got f32[2,3,2,max]"),
        ("wrong_rank", "fail", None, "the rank -1"),
        ("refuse", "fail", "POOL-11", "got      output_too_small"),
        ("give_up", "fail", None, "device lost"),
        ("device_memory give_up", "fail", None, "device lost"),
        ("wrong_value give_up late", "fail", "POOL-4", "1 of 36"),
        ("strange_status", "fail", None, "unknown status 999"),
    ],
)
@pytest.mark.parametrize("diagnoses", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_fault_costs_its_case_and_is_named(oddity, status, rule, detail, diagnoses):
    done = run(oddity) if diagnoses else run(oddity, FILTER, "--no-diagnosis")
    case = victim_of(done)
    assert (done.status, case["status"], case.get("rule")) == (1, status, rule)
    assert detail in case["detail"]
    assert diagnoses or detail in done.out  # Diagnosis prints a smaller case.


@pytest.mark.parametrize("oddity", ["hang", "flood"])
def test_a_hang_costs_its_case(oddity):
    done = run(oddity, FILTER, "--timeout=3")
    assert (done.status, victim_of(done)["status"]) == (1, "timeout")


@pytest.mark.parametrize("oddity", ["visits_padding", "stores_padding"])
def test_a_port_need_not_get_through_a_long_loop(oddity):
    assert run("", LONG_LOOPS).statuses == {"exact"}
    done = run(oddity, LONG_LOOPS, FILTER)
    assert (done.status, done.statuses) == (0, {"exact", "unsupported"})
    assert "padded tap" in done.cases[-1]["detail"]


@pytest.mark.parametrize(
    ("oddity", "detail"), [("wrong_then_slow", "got 12345"), ("asserts", "assertion: memory")]
)
def test_a_long_loop_excuses_only_time_and_memory(oddity, detail):
    done = run(oddity, LONG_LOOPS, FILTER, "--no-diagnosis")
    assert done.status == 1
    assert any(case["fell_short"] and detail in case["detail"] for case in done.cases)


def test_a_port_may_handle_its_own_faults_but_not_those_on_a_guard():
    assert run("maps_on_demand").statuses == {"exact"}
    case = victim_of(run("maps_on_demand read_after", FILTER, "--no-diagnosis"))
    assert (case["status"], case["rule"]) == ("crash", "GEN-3")
    assert victim_of(run("maps_on_demand crash", FILTER, "--no-diagnosis"))["status"] == "crash"


def test_a_long_loop_may_be_the_first_to_need_a_kernel():
    assert run("compiles_first", LONG_LOOPS).statuses == {"exact"}


def test_printing_and_reading_cost_nothing():
    done = run("print stdin")
    assert (done.status, done.statuses) == (0, {"exact"})
    assert ["hello" in case.get("printed", "") for case in done.cases] == [
        False,
        False,
        True,
        False,
    ]


def test_a_ports_text_stays_text():
    done = run("print wrong_value hostile_name", FILTER, "--no-diagnosis")
    assert "\\x1b[31mhello\ufffd" in done.out
    assert "\033" not in done.out
    assert not any(line.startswith("PASSED") for line in done.out.splitlines())
    assert done.cases[0]["port"] == '\033]0;x\a\n\ufffd"'


def test_a_failure_reads_well_and_its_command_repeats_it(tmp_path):
    library = shutil.copy(PORT, tmp_path / "it's a\tport $(false).so")
    lines = karat("run", library, FILTER, ODDITY="wrong_value").out.splitlines()
    assert any(re.fullmatch(f"FAIL  {VICTIM}/shrunk_.* port: odd", line) for line in lines)
    assert (
        "  rule    POOL-4  the result is the largest element of the window   docs/spec/pool.md"
        in lines
    )
    (command,) = (line.removeprefix("  repeat  karat") for line in lines if "repeat" in line[:8])
    again = subprocess.run(
        ["bash", "-c", f'ODDITY=wrong_value "$0" {command}', KARAT],
        capture_output=True,
        text=True,
        check=False,
    )
    assert again.returncode == 1
    assert "FAILED: 1 of the 1 cases" in again.stdout


def test_many_failures_are_one_finding():
    done = run("wrong_value", "--filter=max_pool2d/f32/nchw/*x6/*/bell")
    failed = done.report["ports"][0]["counts"]["fail"]
    assert failed > 3
    assert done.out.count("\nFAIL  ") == 1
    assert f", in {failed} of {len(done.cases)} cases of max_pool2d\n" in done.out


@pytest.mark.parametrize(
    ("need", "declaration", "cases", "shown"),
    [
        ("alignment", "declares_alignment", FILTER, "needs an alignment of 32"),
        ("read_sixteenth", "declares_overread", FILTER, "reads up to 16 bytes past the end"),
        (
            "flushing modest",
            "declares_flush",
            "--filter=*pool2d/f32/*/subnormal",
            "flushes subnormals",
        ),
    ],
)
def test_a_need_fails_unless_it_is_declared(need, declaration, cases, shown):
    assert run(need, cases).status == 1
    declared = run(f"{need} {declaration}", cases)
    assert declared.status == 0
    assert shown in declared.out


def test_declared_flushing_does_not_cover_moved_data():
    done = run("flushing modest declares_flush", "--filter=slice/f32/130x131/*")
    assert (done.status, done.statuses) == (1, {"fail"})


@pytest.mark.parametrize(
    "oddity", ["scratch", "device_memory", "device_memory scratch declares_alignment"]
)
def test_scratch_and_device_memory_are_provided(oddity):
    done = run(oddity)
    assert (done.status, done.statuses) == (0, {"exact"})


def test_full_device_memory_is_a_failure_with_a_reason():
    done = run("device_memory full")
    assert (done.status, done.statuses) == (1, {"fail"})
    assert "could not allocate" in done.out


def test_the_level_is_the_ports_claim_unless_given():
    cases = "--filter=avg_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"
    assert victim_of(run("last_bit", cases))["status"] == "bounded"
    assert run("last_bit", cases).status == 1
    assert run("last_bit", cases, "--level=bounded").status == 0
    assert run("last_bit modest", cases).status == 0
    assert run("last_bit modest", cases, "--level=exact").status == 1


def test_a_declined_call_is_counted_and_is_no_failure():
    done = run("decline")
    assert (done.status, victim_of(done)["detail"]) == (0, "too wide")
    assert "3 exact, 1 unsupported" in done.out


def test_a_run_in_which_no_case_ran_is_no_pass():
    assert "no case ran" in run("decline", f"--filter={VICTIM}").complaint()
    assert "no case ran" in run("", "--filter=random_bits/*").complaint()


def test_rules_left_to_karat_show_as_untested():
    done = run("no_plan", "--filter=max_pool2d/f32/nchw/2x3x?x?/*")
    assert (done.status, done.statuses) == (0, {"exact", "unsupported"})
    assert done.report["ports"][0]["untested_rules"] == [
        "GEN-7",
        "POOL-2",
        "POOL-5",
        "POOL-9",
        "POOL-10",
        "POOL-11",
    ]
    assert "untested: GEN-7 POOL-2" in done.out


def test_a_copy_for_a_view_is_bounded_and_a_view_of_other_elements_fails():
    cases = "--filter=slice/f32/65/*/align64"
    assert run("always_copy", cases).statuses == {"exact", "bounded"}
    assert {
        case.get("rule") for case in run("always_view", cases).cases if case["status"] == "fail"
    } == {"SLICE-9"}


@pytest.mark.parametrize(
    ("oddity", "cause"),
    [
        ("version", "interface version 99"),
        ("no_run", "lacks `op` or `run`"),
        ("no_device", "no board attached"),
        ("dies_opening", "died of signal 6 (Aborted) as it loaded the port"),
    ],
)
def test_an_unusable_port_gets_one_line(oddity, cause):
    done = run(oddity)
    assert cause in done.complaint()
    assert not done.report["passed"]


def test_a_missing_library_or_symbol_gets_one_line(tmp_path):
    assert "no such library" in karat("run", tmp_path / "libnone.so").complaint()
    assert "karat_get_port" in karat("run", "conformance/tests/libno_port.so").complaint()
    (tmp_path / "text.so").write_text("not a library\n" * 10)
    assert "ELF" in karat("run", "text.so", cwd=tmp_path).complaint()


def test_a_worker_may_have_its_port_linked_in_and_start_through_a_launcher():
    worker = "--worker=conformance/tests/odd_worker"
    assert karat("run", worker, FILTER).statuses == {"exact"}
    assert (
        victim_of(karat("run", worker, FILTER, "--launcher=env 'ODDITY=just crash'"))["status"]
        == "crash"
    )


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo Welcome to the board, and enjoy", "not Karat's wire format"),
        ("echo no route >&2; exit 255", "exited with status 255 as it started: no route"),
        (r"printf 'KRTA\0\0\0\0\10\0\0\0\0\0\0\0\7\0\0\0\0\0\0\0'", "wire version 7"),
    ],
)
def test_a_broken_launcher_gets_one_line(tmp_path, script, cause):
    (tmp_path / "launch").write_text(script)
    assert cause in run("", FILTER, f"--launcher=bash {tmp_path}/launch").complaint()


def test_two_builds_of_a_port_are_told_apart():
    assert {case["port"] for case in run("", PORT, FILTER).cases} == {"odd", "odd#2"}


def test_a_finding_needs_neither_path_nor_the_planted_faults(tmp_path):
    """Diagnosis starts a port with each planted fault, to compare the failures with its own."""
    planted = "conformance/planted/libplanted.so"
    words = ["run", planted, "--filter=max_pool2d/f32/nchw/2x3x?x?/*"]
    fault = {"KARAT_PLANTED": "odd_last_row_dropped"}
    (finding,) = karat(*words, **fault, PATH="/nowhere").findings
    assert fault["KARAT_PLANTED"] in [each["name"] for each in finding["matches"]]

    empty_folder_in_copy(tmp_path, "conformance/planted").joinpath("libplanted.so").touch()
    done = karat(*words, **fault, KARAT_RUNFILES=str(tmp_path))
    assert (done.status, done.findings[0]["matches"]) == (1, [])
