"""Counts the instructions that the NEON port and the reference execute, from QEMU's trace.

QEMU lists a block's instructions when it translates the block, and prints a line each time it runs
it. So a call's count is the sum of the lengths of the blocks that ran between two marks.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

PROGRAM = "conformance/neon/traced_aarch64"
CPU = "cortex-a76"  # It has native half, and no SVE for libc to use.
KNOWN_LOOP = 3001  # Instructions, in traced.c.
MOST_OVERHEAD = 4  # Of the calls of the two marks.


class EstimateError(Exception):
    """The counts could not be had, or cannot be trusted."""


@dataclass(frozen=True)
class Row:
    """One workload. The counts are instructions an element."""

    op: str
    dtype: str
    detail: str
    path: str
    reference: float
    neon: float

    @property
    def ratio(self) -> float:
        return self.reference / self.neon

    def markdown(self) -> str:
        call = f"`{self.op}` {self.dtype}" + (f", {self.detail}" if self.detail else "")
        counts = f"{self.reference:.1f} | {self.neon:.2f} | {self.ratio:.1f}"
        return f"| {call} | `{self.path}` | {counts} |"


def spans(trace: Iterable[bytes]) -> Iterator[int]:
    """The instructions from each odd mark to the next one."""
    lengths: dict[bytes, int] = {}
    listed = total = 0
    inside = False
    for line in trace:
        if line.startswith(b"Trace"):
            if listed:  # A block runs as soon as it is translated.
                lengths[line], listed = listed, 0
            if line.endswith(b" karat_mark\n"):
                if inside:
                    yield total
                inside, total = not inside, 0
            else:
                total += lengths.get(line, 0)
        elif line.startswith(b"0x"):
            listed += 1


def emulator(cpu: str) -> list[str]:
    """The words that start an AArch64 program. On an Arm host the build names no emulator."""
    return [*(os.environ["AARCH64_LAUNCHER"].split() or ["qemu-aarch64"]), "-cpu", cpu]


def estimate(cpu: str = CPU, only: str = "*") -> list[Row]:
    """Traces the workloads whose "OPERATION TYPE" matches a glob."""
    reader, writer = os.pipe()
    logging = ["-d", "in_asm,exec,nochain", "-D", f"/dev/fd/{writer}"]
    with os.fdopen(reader, "rb") as trace, tempfile.TemporaryFile("w+") as printed:
        try:
            command = [*emulator(cpu), *logging, PROGRAM, only]
            process = subprocess.Popen(command, stdout=printed, pass_fds=[writer])
        finally:
            os.close(writer)
        counts = list(spans(trace))
        if process.wait() != 0:
            raise EstimateError(f"the traced program ended with status {process.returncode}")
        printed.seek(0)
        workloads = [line.rstrip("\n").split("\t") for line in printed]

    if not counts or not 0 <= counts[0] - KNOWN_LOOP <= MOST_OVERHEAD:
        raise EstimateError("this QEMU's trace does not give the length of a known loop")
    if not workloads:
        raise EstimateError(f"no workload matches '{only}'")
    return [
        Row(op, dtype, detail, path, reference / int(elements), neon / int(elements))
        for (op, dtype, detail, path, elements), reference, neon in zip(
            workloads, counts[1::2], counts[2::2], strict=True
        )
    ]


def main() -> None:
    """The command behind //conformance/neon:estimate."""
    parser = argparse.ArgumentParser(prog="estimate", description=__doc__)
    parser.add_argument("--cpu", default=CPU, help="QEMU's model [%(default)s]")
    parser.add_argument("--only", default="*", metavar="GLOB", help="such as 'winograd_* f16'")
    options = parser.parse_args()
    try:
        rows = estimate(options.cpu, options.only)
    except (EstimateError, OSError) as error:
        sys.exit(f"estimate: {error}")
    print(f"Instructions an element on QEMU's {options.cpu}. These are estimates, not speeds.\n")
    print("| Call | Path | Reference | NEON | Ratio |\n|---|---|--:|--:|--:|")
    for row in rows:
        print(row.markdown())


if __name__ == "__main__":
    main()
