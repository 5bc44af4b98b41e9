"""A port's conformance as pytest tests."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from karat._command import environment, program
from karat._ops import OPS, op_named
from karat._user.operation import PREFIX, Operation


def _name_of(op: str | Operation) -> str:
    if isinstance(op, Operation):
        return op.name
    return op if op.startswith(PREFIX) else op_named(op).name


def operation_tests(
    port: str | os.PathLike[str], *options: str, ops: Iterable[str | Operation] = OPS
) -> Callable[..., None]:
    """A test for each operation. Give it a name that pytest collects:

        test_kernels = karat.operation_tests("my_kernels.py")

    `port` is as for `karat run`, or a path from the calling file's folder; `options` are further
    words for that command. An operation that the port lacks, or always declines, is skipped.
    """
    import pytest  # Only this function needs it.

    beside = Path(sys._getframe(1).f_globals.get("__file__", "")).parent / port
    target = os.fspath(beside if beside.is_file() else port)
    lacking: set[str] = set()  # Known from the first run, which saves starting the port again.

    @pytest.mark.parametrize("op", [_name_of(each) for each in ops])
    def test(op: str) -> None:
        if op in lacking:
            pytest.skip(f"the port has no {op}")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "report.json")
            words = ["run", f"--filter={op}/*", f"--json={path}", *options, "--", target]
            done = subprocess.run(
                [program(), *words], env=environment(), capture_output=True, text=True, check=False
            )
            report = json.loads(path.read_text()) if path.exists() else {}
        for described in report.get("ports", []):
            lacking.update(OPS.keys() - {each["op"] for each in described["kernels"]})
        if report.get("error", "").startswith("no case ran"):
            pytest.skip(f"the port supports no case of {op}")
        if done.returncode != 0:
            pytest.fail(done.stdout + done.stderr, pytrace=False)

    return test
