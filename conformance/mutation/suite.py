"""The quick suite, as the judge of a library."""

import glob
import hashlib
import re
import subprocess
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path

_FAILURE = re.compile(r"^(FAIL|INEXACT|CRASH|TIMEOUT) +(\S+)", re.MULTILINE)
# A mutant has no fast path for large cases to reach, and each living one would take minutes.
_NOT_LARGE = "--exclude=*/large"
_WORKER_BYTES = 1 << 30

# The status of the first case that fell short and its id, or None if all passed.
Failure = tuple[str, str] | None


class NoVerdictError(Exception):
    """The karat command neither passed nor failed the library."""


def operation_of(case: str) -> str:
    return case.partition("/")[0]


def first_failure(status: int, out: str, err: str) -> Failure:
    """From how `karat run` ended."""
    if status == 0:
        return None
    failure = _FAILURE.search(out)
    if status != 1 or not failure:
        raise NoVerdictError(f"karat ended with status {status}: {err.strip()}")
    return failure[1].lower(), failure[2]


class Suite:
    """Runs cases with the karat command."""

    def __init__(self, karat: Path, timeout: int) -> None:
        self._karat = karat
        self._timeout = timeout
        command = [str(karat), "list", _NOT_LARGE]
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        self.ids = frozenset(listing.split())
        # For each operation, a text that changes with its cases.
        self.fingerprints = {
            operation: hashlib.sha256(" ".join(ids).encode()).hexdigest()[:16]
            for operation, ids in groupby(sorted(self.ids), operation_of)
        }

    def _run(self, library: Path, filters: Iterable[str], timeout: int, *limits: str) -> Failure:
        command = [
            *(str(self._karat), "run", str(library), "--level=exact", "--fail-fast"),
            "--no-diagnosis",
            _NOT_LARGE,
            f"--timeout={timeout}",
            " ".join(["--launcher=prlimit", f"--as={_WORKER_BYTES}", *limits]),
            *(f"--filter={each}" for each in filters),
        ]
        done = subprocess.run(command, capture_output=True, errors="replace", check=False)
        return first_failure(done.returncode, done.stdout, done.stderr)

    def run(self, library: Path, filters: Sequence[str]) -> Failure:
        """Runs the cases that match, or without filters all of them."""
        timeout = self._timeout
        while (failure := self._run(library, filters, timeout)) and failure[0] == "timeout":
            # A busy machine must not pass for a hang, so the case has to use up CPU time too.
            case = [glob.escape(failure[1])]
            if self._run(library, case, 100 * timeout, f"--cpu={self._timeout}"):
                break
            timeout *= 4
        return failure

    def operations(self, patterns: Sequence[str]) -> list[str]:
        return [op for op in self.fingerprints if any(fnmatchcase(op, each) for each in patterns)]

    def hunt(
        self, library: Path, operations: Sequence[str], hints: Sequence[Sequence[str]]
    ) -> Failure:
        """Runs all cases of the operations, but first each group of likely ids."""
        likely = [[case for case in group if case in self.ids] for group in hints]
        hinted = [operation_of(case) for group in likely for case in group]
        rounds = [[glob.escape(case) for case in group] for group in likely if group]
        rounds += [[f"{op}/*"] for op in dict.fromkeys([*hinted, *operations]) if op in operations]
        for filters in rounds:
            if failure := self.run(library, filters):
                return failure
        return None
