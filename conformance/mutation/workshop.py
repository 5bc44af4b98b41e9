"""Builds the reference, or a mutant of it, as a port."""

import hashlib
import os
import subprocess
from pathlib import Path

from conformance.mutation.mutants import Mutant

# What any build of the reference needs, as in tools/toolchains/c.bzl.
C_FLAGS = [
    "-std=c11",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fPIC",
    "-fvisibility=hidden",
    "-I.",
    "-Ireference/include",
]
# -O2 takes twice as long to compile. With -fwrapv, a mutant that overflows still has one meaning.
_COMPILE = [os.environ.get("CC", "gcc"), *C_FLAGS, "-O1", "-fwrapv", "-pipe", "-w"]
# An index outside an array traps, as in the suite's UBSan build, but with no runtime to load.
_CHECKS = ["-fsanitize=bounds-strict,object-size", "-fsanitize-undefined-trap-on-error", "-O2"]


class Workshop:
    """A copy of the sources with their objects, in which one mutant is built at a time."""

    def __init__(self, folder: Path, sources: dict[str, str]) -> None:
        self.library = folder / "libmutant.so"
        self._folder = folder
        self._sources = sources
        for file, text in sources.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text(text)
        self._reads: dict[str, list[str]] = {}  # For each C file, itself and its headers.
        for unit in (file for file in sources if file.endswith(".c")):
            rule = self._run("-MM", unit).split()
            self._reads[unit] = [os.path.normpath(word) for word in rule[1:] if word != "\\"]
            self._run("-c", unit, "-o", unit + ".o")
        self._compiler = self._run("--version") + " ".join(_COMPILE)
        self._link([])

    def _run(self, *words: str | Path) -> str:
        command = [*_COMPILE, *words]
        return subprocess.run(
            command, cwd=self._folder, capture_output=True, text=True, check=True
        ).stdout

    def build_checked_reference(self) -> None:
        """Makes `library` the reference, with all its array bounds tested."""
        for unit in self._reads:
            self._run(*_CHECKS, "-c", unit, "-o", unit + ".new.o")
        self._link(list(self._reads))

    def _link(self, changed: list[str]) -> None:
        objects = [unit + (".new.o" if unit in changed else ".o") for unit in self._reads]
        self._run("-shared", *objects, "-lm", "-o", self.library)

    def _readers(self, file: str) -> list[str]:
        return [unit for unit, files in self._reads.items() if file in files]

    def fingerprint(self, file: str, *, checked: bool = False) -> str:
        """Changes with anything that goes into the objects of this file's mutants."""
        files = sorted({read for unit in self._readers(file) for read in self._reads[unit]})
        texts = [self._compiler, *(self._sources[each] for each in files)]
        texts += _CHECKS if checked else []
        return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]

    def build(self, mutant: Mutant, *, checked: bool = False) -> list[str] | None:
        """The C files whose object code changes, or None if the mutant does not compile.

        If there are any, `library` is then the mutant. Before the first, it is the reference. With
        `checked` those files test their array bounds.
        """
        path, source = self._folder / mutant.file, self._sources[mutant.file]
        path.write_text(mutant.applied_to(source))
        try:
            for unit in self._readers(mutant.file):
                self._run(*(_CHECKS if checked else []), "-c", unit, "-o", unit + ".new.o")
        except subprocess.CalledProcessError as failure:
            if "error:" not in failure.stderr or "fatal error:" in failure.stderr:
                raise  # A full disk or a killed compiler says nothing about the mutant.
            return None
        finally:
            path.write_text(source)
        changed = [
            unit
            for unit in self._readers(mutant.file)
            if (self._folder / f"{unit}.new.o").read_bytes()
            != (self._folder / f"{unit}.o").read_bytes()
        ]
        if changed:
            self._link(changed)
        return changed
