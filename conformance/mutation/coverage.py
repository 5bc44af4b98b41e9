"""Measures which lines and branches of the reference the quick suite reaches (docs/evidence.md)."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from conformance.mutation.subjects import read_sources
from conformance.mutation.workshop import C_FLAGS

_API_TEST = "reference/api_test.c"


@dataclass(frozen=True)
class Coverage:
    """Whether each was reached. A branch is one of the two outcomes of a condition."""

    lines: dict[str, bool]
    branches: dict[str, bool]

    def figures(self) -> str:
        kinds = {"lines": self.lines, "branches": self.branches}
        return ", ".join(f"{sum(of.values())} of {len(of)} {kind}" for kind, of in kinds.items())

    def missed(self) -> list[str]:
        return [place for place, reached in (self.lines | self.branches).items() if not reached]


def _is_measured(file: str) -> bool:
    return file.startswith("reference/") and file != _API_TEST


def read_coverage(lcov: str, export: str, root: Path) -> Coverage:
    """From llvm-cov's two formats. An inline function counts once, whichever files include it."""

    def name(path: str) -> str:
        return os.path.relpath(root / path, root)

    lines = {}
    file = ""
    for kind, _, value in (line.partition(":") for line in lcov.splitlines()):
        if kind == "SF":
            file = name(value)
        elif kind == "DA" and _is_measured(file):
            number, count = value.split(",")
            lines[f"{file}:{number}"] = int(count) > 0

    branches: dict[str, bool] = {}
    for function in json.loads(export)["data"][0]["functions"]:
        for line, column, _, _, true, false, file_number, *_ in function["branches"]:
            file = name(function["filenames"][file_number])
            if not _is_measured(file):
                continue
            for outcome, count in (("true", true), ("false", false)):
                place = f"{file}:{line}:{column} {outcome}"
                branches[place] = branches.get(place, False) or count > 0
    return Coverage(lines, branches)


def _run(*command: str | Path, **environment: str) -> str:
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, check=True
    )
    return done.stdout


def llvm(tool: str) -> str:
    """Profiles change format between releases, so the tool should be Clang's own."""
    version = _run("clang", "-dumpversion").partition(".")[0]
    return shutil.which(f"{tool}-{version}") or tool


def _so_far(folder: Path, library: Path, test: Path) -> Coverage:
    profile = folder / "merged.profdata"
    _run(llvm("llvm-profdata"), "merge", *folder.glob("*.profraw"), "-o", profile)
    # The test has copies of its own of the inline functions.
    binaries = [str(library), f"--object={test}"]
    export = [llvm("llvm-cov"), "export", *binaries, f"--instr-profile={profile}"]
    return read_coverage(_run(*export, "--format=lcov"), _run(*export), Path.cwd())


def measure(folder: Path) -> tuple[Coverage, Coverage]:
    """What the cases reach, and what they reach with the test of the API. Builds in `folder`."""
    clang = ["clang", *C_FLAGS, "-O1", "-fprofile-instr-generate", "-fcoverage-mapping"]
    units = [file for file in read_sources(Path()) if file.endswith(".c")]
    objects = [folder / f"{number}.o" for number in range(len(units))]
    for unit, made in zip(units, objects, strict=True):
        _run(*clang, "-c", unit, "-o", made)
    library, test = folder / "libcovered.so", folder / "api_test"
    _run(*clang, "-shared", *objects, "-lm", "-o", library)
    glib = _run("pkg-config", "--cflags", "--libs", "glib-2.0").split()
    _run(*clang, "-D_DEFAULT_SOURCE", _API_TEST, *objects, *glib, "-lm", "-o", test)

    profiles = str(folder / "%p.profraw")
    words = ("--level=exact", "--exclude=*/large")
    _run("tools/karat", "run", library, *words, LLVM_PROFILE_FILE=profiles)
    by_cases = _so_far(folder, library, test)
    _run(test, LLVM_PROFILE_FILE=profiles)
    return by_cases, _so_far(folder, library, test)


def _report(folder: Path, *, verbose: bool) -> int:
    by_cases, by_both = measure(folder)
    for place in by_cases.missed():
        if place in by_both.missed():
            print(f"{place}: not reached")
        elif verbose:
            print(f"{place}: reached only by {_API_TEST}")
    print(f"The cases reach {by_cases.figures()}.")
    print(f"With {_API_TEST}: {by_both.figures()}.")
    return 1 if by_both.missed() or not by_both.branches else 0


def main() -> int:
    """The command behind //conformance/mutation:coverage."""
    parser = argparse.ArgumentParser(prog="coverage", description=__doc__)
    parser.add_argument("--verbose", action="store_true", help="list all that the cases miss")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="karat-") as folder:
        try:
            return _report(Path(folder), verbose=arguments.verbose)
        except subprocess.CalledProcessError as failure:
            print(f"coverage: {failure}\n{failure.stdout}{failure.stderr}", file=sys.stderr)
        except OSError as trouble:
            print(f"coverage: {trouble}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
