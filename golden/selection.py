"""Which cases a regeneration covers, and their export by the karat command."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from golden import manifest
from golden.survey import Finding, survey

_LARGE_CASES_AT_ONCE = 1000  # About a gigabyte of files.


def _karat(*words: str) -> str:
    done = subprocess.run(["tools/karat", *words], capture_output=True, text=True, check=False)
    if done.returncode:
        raise ValueError(done.stderr.strip().splitlines()[-1].removeprefix("karat: "))
    return done.stdout


def reference_version() -> int:
    """The spec version that the reference was built with."""
    return int(re.findall(r"spec version (\d+)", _karat("--version"))[0])


@dataclass(frozen=True)
class Selection:
    """The cases that match any of the filters, or all if there are none."""

    filters: tuple[str, ...] = ()
    listed_only: bool = False

    def covers(self, name: str) -> bool:
        """Whether a line of a manifest is to be made again, or to go if no case has it."""
        if self.listed_only and "*" in name:
            return False
        return not self.filters or any(fnmatchcase(name, glob) for glob in self.filters)

    def _options(self) -> list[str]:
        # Huge cases, and any that only a filter can name, have no goldens.
        excluded = ["*/huge_tensor", "*/fresh_*", "*/shrunk_*", "*/own_call"]
        excluded += ["*/every_*"] if self.listed_only else []
        filters = [f"--filter={glob}" for glob in self.filters]
        return ["--depth=full", *filters, *(f"--exclude={glob}" for glob in excluded)]

    def survey(self) -> dict[str, Finding]:
        """Exports the cases, with all of each enumeration that has one, and runs the model."""
        ids = _karat("list", *self._options()).split()
        groups = {manifest.name_of(each) for each in ids if "/every_" in each and self.filters}
        options = [*self._options(), *(f"--filter={group}" for group in sorted(groups))]
        shards = 1 + sum(each.endswith("/large") for each in ids) // _LARGE_CASES_AT_ONCE
        findings: dict[str, Finding] = {}
        for shard in range(shards):
            with tempfile.TemporaryDirectory(prefix="karat-") as folder:
                _karat("export", "--unchecked", f"--shard={shard}/{shards}", *options, folder)
                findings |= survey(Path(folder))
        return findings
