"""Faults that depend on earlier calls, on threads or on the floating-point mode."""

import shlex
import subprocess

import pytest

from conformance.tests.support import karat

PLANTED = "conformance/planted/libplanted.so"
ONE = "--filter=max_pool2d/f32/nchw/2x3x4x6/k2x2s2x2/bell"

# It knows nothing of `call->threads`, and loses what its threads do not divide.
OPENMP_PORT = """
#include <karat/port.h>
#include <omp.h>
#include <string.h>

static karat_status copy_row(karat_call *call) {
  const int64_t count = karat_element_count(&call->outputs[0]);
  const float *from = (const float *)call->inputs[0].data + call->params.slice.begin.at[0];
  float *to = call->outputs[0].data;
#pragma omp parallel
  {
    const int threads = omp_get_num_threads(), thread = omp_get_thread_num();
    const int64_t first = count * thread / threads, end = count * (thread + 1) / threads;
    memcpy(to + first, from + first, 4 * (threads == BAD ? count / threads : end - first));
  }
  return KARAT_OK;
}

static const karat_kernel kernels[] = {{.op = KARAT_SLICE, .run = copy_row}};
static const karat_port port = {KARAT_PORT_KERNELS(kernels), .name = "threaded"};
const karat_port *karat_get_port(void) { return &port; }
"""


def planted(name, *words):
    return karat("run", PLANTED, *words, KARAT_PLANTED=name)


def test_a_cache_by_address_fails_one_case_by_itself():
    assert planted("nothing", ONE).statuses == {"exact"}
    assert planted("remembers_result_by_address", ONE).statuses == {"fail"}


def test_a_stale_table_fails_only_the_case_whose_history_differs():
    cases = "--filter=max_pool2d/f32/nchw/*/then_padding0-1"
    assert planted("keeps_offsets_by_address", cases).statuses == {"fail"}
    assert planted("keeps_offsets_by_address", ONE).statuses == {"exact"}


def test_a_failure_that_needs_earlier_cases_says_so_and_its_command_repeats_it():
    few = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"
    done = karat("run", "conformance/tests/libodd.so", few, ODDITY="wrong_after_others")
    assert "it passes in a new worker" in done.out
    (line,) = (line for line in done.out.splitlines() if line.startswith("  repeat"))
    assert karat(*shlex.split(line)[2:], ODDITY="wrong_after_others").status == 1
    plain = karat("run", "conformance/tests/libodd.so", few, ODDITY="wrong_value")
    assert "new worker" not in plain.out


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("leaves_flushing_on", "the flushing of subnormals"),
        ("sets_flushing_on_first_call", "the flushing of subnormals"),
        ("leaves_rounding_changed", "the direction of rounding"),
    ],
)
def test_a_changed_mode_is_named(name, part):
    (case,) = planted(name, ONE).cases
    assert (case["status"], case["rule"]) == ("fail", "GEN-9")
    assert part in case["detail"]


def test_a_failure_names_its_threads_if_others_did_better():
    done = planted("shares_rounded_to_vectors", "--filter=max_pool2d/f32/nchw/2x3x4x*/bell")
    failed = [case for case in done.cases if case["status"] == "fail"]
    assert {case["threads"].split(",")[0] for case in failed} == {"3"}
    assert "  threads 3, " in done.out


@pytest.mark.parametrize("bad", [0, 2, 3, 7, 8])
def test_openmp_gets_each_number_of_threads(tmp_path, bad):
    (tmp_path / "port.c").write_text(OPENMP_PORT)
    flags = ["-fopenmp", "-shared", "-fPIC", f"-DBAD={bad}", "-Ireference/include"]
    subprocess.run(["gcc", *flags, tmp_path / "port.c", "-o", tmp_path / "port.so"], check=True)
    done = karat("run", tmp_path / "port.so", "--filter=slice/f32/??/begin[13]/*/align64")
    assert ("fail" in done.statuses) == (bad > 0)
    assert "GEN-8" not in done.report["ports"][0]["untested_rules"]
    if bad == 8:
        limited = karat("run", tmp_path / "port.so", "--filter=slice/f32/65/*", OMP_NUM_THREADS="1")
        assert "GEN-8" in limited.report["ports"][0]["untested_rules"]


def test_a_version_in_f32_is_named_with_its_path():
    done = planted("one_version_in_f32", "--filter=winograd_input/f16/2x8x9x3/p0,0,0,0/bell")
    (case,) = done.cases
    assert (done.status, case["status"], case["rule"]) == (1, "bounded", "WINO-1")
    assert "as if computed in f32 and not in half" in done.out
    assert case["paths"] == ["a row a thread", "a tile a thread"]


def test_a_name_that_is_not_listed_is_refused():
    assert "KARAT_PLANTED is 'no_such'" in planted("no_such", ONE).complaint()
