"""//accelerated/neon works when an application links it, as docs/ports.md says."""

import os
import subprocess
from pathlib import Path


def printed(program, cpu, *words):
    launcher = os.environ[f"{cpu.upper()}_LAUNCHER"].split()
    command = [*launcher, f"conformance/neon/{program}_{cpu}", *words]
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()


def test_the_manuals_example_prints_what_the_manual_says():
    assert printed("example", "aarch64") == ["4.00 9.00 (f32 vectors)"]
    assert "`4.00 9.00 (f32 vectors)`" in Path("docs/ports.md").read_text()


def test_pooling_needs_no_scratch_and_only_armv7_flushes():
    assert printed("application", "aarch64", "pool") == ["ok: 2 4 -5 2e-40"]
    assert printed("application", "armv7", "pool") == ["ok: 2 4 -5 0"]


def test_a_view_is_copied_only_into_an_output():
    assert printed("application", "aarch64", "view") == ["view at 8", "ok: 3 4 5 6"]


def test_missing_scratch_is_an_error():
    assert printed("application", "aarch64", "scratch") == [
        "failed: sparse_reorder needs 64 bytes of scratch",
        "ok: 4 2 1 3",
    ]


def test_validation_finds_a_fault_in_any_row():
    assert printed("application", "aarch64", "seams") == [
        f"{bits}-bit vectors: 529 of 529" for bits in (64, 32, 64)
    ]


def test_armv7_declines_the_other_families():
    assert printed("application", "armv7", "view") == ["unsupported: slice needs AArch64"]
