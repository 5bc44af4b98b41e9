"""The manifests of docs/contributing.md: a digest for each case, in a file for each family."""

import re
from dataclasses import dataclass
from pathlib import Path

import xxhash

from golden.casefile import Result, Tensor
from golden.model import OPERATIONS

_HEADER = "# Karat goldens, format 1, spec version {}"


@dataclass(frozen=True)
class Goldens:
    """The digest on each line by its name, and the spec version that they are for."""

    spec_version: int
    digests: dict[str, str]


def digest(op: str, inputs: dict[str, Tensor], result: Result) -> str:
    """What conformance/suite/goldens.c computes from the reference's result."""
    state = xxhash.xxh3_64()
    order = OPERATIONS[op].inputs.split()
    tensors = {name: inputs[name] for name in sorted(inputs, key=order.index)} | result.outputs
    for name, tensor in tensors.items():
        state.update(" ".join([name, tensor.dtype, *map(str, tensor.bits.shape)]).encode() + b"\n")
        state.update(tensor.bits.tobytes())
    error = dict(result.error or {})
    lines = {"view": result.view, "error": error.pop("kind", None)} | error
    state.update("".join(f"{k} {v}\n" for k, v in lines.items() if v is not None).encode())
    return state.hexdigest()


def name_of(case_id: str) -> str:
    """The name of a case's line: its id, or for an enumeration a glob that matches all of it."""
    op, dtype, *_, last = case_id.split("/")
    return f"{op}/{dtype}/*/{last}" if last.startswith("every_") else case_id


def by_name(digests: dict[str, str]) -> dict[str, str]:
    """The lines for these cases. That of an enumeration does not depend on its order."""
    lines: dict[str, str] = {}
    for case_id, case_digest in digests.items():
        name = name_of(case_id)
        if name != case_id:
            member = xxhash.xxh3_64_intdigest(f"{case_id} {case_digest}".encode())
            case_digest = f"{(int(lines.get(name, '0'), 16) + member) % 2**64:016x}"
        lines[name] = case_digest
    return lines


def family_of(case_id: str) -> str:
    """The family whose manifest lists a case."""
    return OPERATIONS[case_id.partition("/")[0]].family


def read(folder: Path) -> Goldens:
    """Every manifest in a folder. With none, the spec version is 0."""
    versions = []
    digests: dict[str, str] = {}
    for path in folder.glob("*.txt"):
        header, *lines = path.read_text().splitlines()
        found = re.fullmatch(_HEADER.format(r"(\d+)"), header)
        rows = [line.split(" ") for line in lines]
        if not found or any(len(row) != 2 for row in rows):
            raise ValueError(f"{path} is not a manifest of format 1; restore it from git")
        versions.append(int(found[1]))
        digests |= {row[0]: row[1] for row in rows}
    # The oldest, so that a regeneration that was cut short can be run again.
    return Goldens(min(versions, default=0), digests)


def render(goldens: Goldens) -> dict[str, bytes]:
    """The contents of each manifest, by its file name."""
    lines = {each.family: [_HEADER.format(goldens.spec_version)] for each in OPERATIONS.values()}
    for case_id, case_digest in sorted(goldens.digests.items()):
        lines[family_of(case_id)].append(f"{case_id} {case_digest}")
    return {f"{family}.txt": "\n".join([*each, ""]).encode() for family, each in lines.items()}
