"""Tries the formulas' bounds on right kernels and on planted faults (docs/evidence.md)."""

import argparse
import fnmatch
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np

from conformance.planted.formulas import rivals
from conformance.planted.formulas.kernels import FAULTS, OPERATIONS
from karat._command import environment, program


def run(folder: Path, kind: str, op: str, names: list[str]) -> dict[str, Any]:
    """The report of one operation, with a port for each name."""
    ports = [folder / f"{kind}.{name}.py" for name in names]
    for port, name in zip(ports, names, strict=True):
        port.write_text(
            "from conformance.planted.formulas.kernels import port_kernel\n"
            f"kernel = port_kernel({kind!r}, {name!r})\n"
        )
    definition = folder / "operation.py"
    definition.write_text(
        "from conformance.planted.formulas.kernels import OPERATIONS\n"
        f"operation = OPERATIONS[{op!r}]\n"
    )
    report = folder / f"{kind}.{op}.json"
    report.unlink(missing_ok=True)
    options = ["--fail-fast", "--no-diagnosis"] if kind == "fault" else []
    words: list[str | Path] = [
        "run",
        *ports,
        f"--ops={definition}",
        f"--filter={op}/*",
        f"--json={report}",
        "--timeout=120",
        *options,
    ]
    searched = os.pathsep.join(map(os.path.abspath, sys.path))
    with report.with_suffix(".txt").open("w") as log:
        settings = environment() | {"PYTHONPATH": searched}
        subprocess.run([program(), *words], env=settings, stdout=log, stderr=log, check=False)
    if not report.exists():
        sys.exit(f"{op} could not be run: see {report.with_suffix('.txt')}")
    result: dict[str, Any] = json.loads(report.read_text())
    if "error" in result:
        print(f"{op}: {result['error']}", flush=True)
    return result


def try_right_kernels(folder: Path, kind: str, ops: list[str]) -> bool:
    passed = 0
    for op in ops:
        report = run(folder, kind, op, [op])
        counts = report["ports"][0]["counts"]
        passed += report["passed"]
        print(
            f"{kind} {op}: {', '.join(f'{n} {what}' for what, n in counts.items() if n)}",
            flush=True,
        )
    print(f"{kind}: {passed} of {len(ops)} operations pass")
    return passed == len(ops)


def try_faults(folder: Path, ops: list[str]) -> bool:
    tried, missed = 0, []
    for op in ops:
        names = [name for name, fault in FAULTS.items() if fault.op.name == op]
        report = run(folder, "fault", op, names)
        # A kernel that raises has not shown its fault.
        caught = {each["port"] for each in report["findings"] if "exception" not in each}
        tried += len(names)
        missed += [name for name in names if f"fault.{name}" not in caught]
        print(f"{tried} faults tried; missed: {', '.join(missed)}", flush=True)
    print(f"karat run catches {tried - len(missed)} of {tried} faults")
    return not missed


def try_rivals(ops: list[str]) -> bool:
    faults = [each for each in FAULTS.values() if each.op.name in ops]
    caught = np.sum([rivals.verdicts(each.op, each.type, each.function) for each in faults], axis=0)
    for name, count in zip(rivals.NAMES, caught, strict=True):
        print(f"{name} catches {count} of {len(faults)} faults")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the ports and their reports")
    parser.add_argument("parts", nargs="+", choices=["eager", "compiled", "faults", "rivals"])
    parser.add_argument("--only", nargs="+", default=["*"], metavar="GLOB", help="these operations")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    ops = [
        op for op in OPERATIONS if any(fnmatch.fnmatch(op, f"user.{each}") for each in options.only)
    ]
    if not ops:
        parser.error(f"no operation matches; they are {', '.join(OPERATIONS)}")
    parts = {
        "eager": lambda: try_right_kernels(options.folder, "eager", ops),
        "compiled": lambda: try_right_kernels(options.folder, "compiled", ops),
        "faults": lambda: try_faults(options.folder, ops),
        "rivals": lambda: try_rivals(ops),
    }
    passed = [parts[each]() for each in options.parts]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
