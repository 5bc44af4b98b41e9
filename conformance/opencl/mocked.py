"""Runs the OpenCL ports as built around mock.h."""

from pathlib import Path

from conformance.tests.support import Run, karat

PORT = "conformance/opencl/libmocked.so"
ROWS_PORT = "conformance/opencl/libmocked_rows.so"
KERNELS = Path("accelerated/opencl/kernels")


def run(*filters: str, port: str = PORT, launcher: str = "", **environment: str) -> Run:
    """Runs the cases that match."""
    words = [f"--filter={each}" for each in filters]
    if launcher:
        words.append(f"--launcher={launcher}")
    return karat("run", port, "--timeout=120", *words, cwd=None, **environment)


def change(find: str, replacement: str) -> dict[str, str]:
    """The environment in which the kernels are built with this change."""
    return {"MOCK_FIND": find, "MOCK_REPLACE": replacement}
