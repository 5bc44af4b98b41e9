"""Runs the karat command, and reads and writes case files, for the tests."""

import contextlib
import json
import os
import struct
import subprocess
import tempfile
import textwrap
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from golden import casefile
from golden.casefile import Array, Case, Tensor

KARAT = Path("tools/karat").absolute()


@dataclass(frozen=True)
class Run:
    """How a command ended. `report` is what it wrote for --json, if anything."""

    status: int
    out: str
    err: str
    report: dict[str, Any]

    @property
    def cases(self) -> list[dict[str, Any]]:
        return list(self.report["cases"])

    @property
    def findings(self) -> list[dict[str, Any]]:
        return list(self.report["findings"])

    @property
    def statuses(self) -> set[str]:
        return {case["status"] for case in self.cases}

    def complaint(self) -> str:
        """The one line of a command that could not do what was asked."""
        assert self.status == 2, self.out + self.err
        (line,) = (each for each in self.err.splitlines() if not each.endswith(" fell short"))
        assert line.startswith("karat: ")
        return line


def _takes_large_cases_unasked(command: str, words: list[str]) -> bool:
    if command not in ("run", "list", "export") and words[:1] != ["verify"]:
        return False
    if any(word.startswith(("--fresh", "--call", "--help")) or "/large" in word for word in words):
        return False
    pairs = zip(["", *words], words, strict=False)
    filters = [word for last, word in pairs if last == "--filter" or word.startswith("--filter=")]
    return not filters or any(word.endswith("*") for word in filters)


def karat(command: str, *words: str | Path, cwd: Path | None = None, **environment: str) -> Run:
    """Runs a command, with --json where it takes that.

    The large cases take most of a run's time, and are left out unless a word names them.
    """
    if _takes_large_cases_unasked(command, list(map(str, words))):
        end = words.index("--") if "--" in words else len(words)
        words = (*words[:end], "--exclude=*/large", *words[end:])
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        wanted = ["--json", str(report)] if command in ("run", "check", "bench") else []
        done = subprocess.run(
            [KARAT, command, *wanted, *words],
            capture_output=True,
            text=True,
            env=os.environ | environment,
            cwd=cwd,
            check=False,
        )
        written = json.loads(report.read_text()) if report.exists() else {}
    return Run(done.returncode, done.stdout, done.stderr, written)


def run_kernels(folder: Path, source: str, *words: str) -> Run:
    """Runs a Python port, whose source may use `np` and `karat`."""
    head = "import numpy as np\nimport karat\n"
    (folder / "kernels.py").write_text(head + textwrap.dedent(source))
    return karat("run", "kernels.py", *words, cwd=folder)


def empty_folder_in_copy(root: Path, folder: str) -> Path:
    """Makes a value for KARAT_RUNFILES, with all of Karat's files but those of this folder."""
    empty = root / "karat" / folder
    empty.mkdir(parents=True)
    for path in (path for parent in Path(folder).parents for path in parent.iterdir()):
        if not (root / "karat" / path).exists():
            (root / "karat" / path).symlink_to(path.absolute())
    return empty


def wait_until(condition: Callable[[], object]) -> None:
    """Fails if it does not come to hold, on even a very busy machine."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def processes_of(word: str | Path) -> list[int]:
    """Those that have this word in their command line."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if os.fsencode(word) in path.read_bytes().split(b"\0"):
                found.append(int(path.parent.name))
    return found


def export(folder: Path, *filters: str) -> list[Case]:
    """The cases that match, of those that the spec does not refuse."""
    assert karat("export", folder, *(f"--filter={each}" for each in filters)).status == 0
    cases = (casefile.load(path) for path in sorted(folder.rglob("*.safetensors")))
    return [case for case in cases if case.result.error is None]


def values(tensor: Tensor) -> Array:
    """A floating-point tensor's elements in float64."""
    if tensor.dtype == "bf16":
        return np.asarray(tensor.bits.astype("u4") << 16).view("f4").astype("f8")
    return tensor.bits.view(f"f{tensor.bits.itemsize}").astype("f8")


def tensor_of(array: Array, dtype: str | None = None) -> Tensor:
    """An array as it is, or rounded to a floating-point type of the spec."""
    if dtype == "bf16":
        wide = array.astype("f4").view("u4")
        rounded = np.where(np.isnan(array), 0x7FC0, (wide + 0x7FFF + (wide >> 16 & 1)) >> 16)
        return Tensor(dtype, rounded.astype("u2"))
    array = np.array(array, f"f{int(dtype[1:]) // 8}" if dtype else None, order="C")
    return Tensor(f"{array.dtype.kind}{8 * array.itemsize}", array.view(f"u{array.itemsize}"))


def pack(header: object, data: bytes = b"") -> bytes:
    """A safetensors file, without the library's checks."""
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def save(path: Path, tensors: dict[str, Tensor], **metadata: object) -> Path:
    """Writes a case file. Metadata that is not a string goes in as JSON."""
    texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in metadata.items()}
    header: dict[str, object] = {"__metadata__": texts}
    data = b""
    for name, tensor in tensors.items():
        offsets = [len(data), len(data) + tensor.bits.nbytes]
        header[name] = {
            "dtype": tensor.dtype.upper(),
            "shape": tensor.bits.shape,
            "data_offsets": offsets,
        }
        data += tensor.bits.tobytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(pack(header, data))
    return path


def save_answer(folder: Path, case: Case, outputs: dict[str, Tensor]) -> Path:
    """Writes an exported case again, with other results."""
    path = folder / (case.metadata["id"] + ".safetensors")
    return save(path, case.inputs | outputs, op=case.op, params=case.params)
