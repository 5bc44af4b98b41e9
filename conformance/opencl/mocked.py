"""Runs the OpenCL ports as built around mock.h."""

from collections.abc import Sequence
from pathlib import Path

from conformance.tests.support import Run, karat

PORT = "conformance/opencl/libmocked.so"
ROWS_PORT = "conformance/opencl/libmocked_rows.so"
KERNELS = Path("accelerated/opencl/kernels")


def run(
    *filters: str,
    calls: Sequence[str] = (),
    port: str = PORT,
    launcher: str = "",
    **environment: str,
) -> Run:
    """Runs the cases that match: the built-in ones, or else those of the calls."""
    words = [f"--filter={each}" for each in filters] + [f"--call={each}" for each in calls]
    if launcher:
        words.append(f"--launcher={launcher}")
    return karat("run", port, "--timeout=120", *words, cwd=None, **environment)


def change(find: str, replacement: str) -> dict[str, str]:
    """The environment in which the kernels are built with this change."""
    return {"MOCK_FIND": find, "MOCK_REPLACE": replacement}
