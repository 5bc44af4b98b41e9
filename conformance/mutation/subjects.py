"""Which files of the reference are mutated, and which operations each can affect."""

import re
from pathlib import Path

from conformance.mutation.mutants import Mutant, mutants_of

_PORT_HEADER = "reference/include/karat/port.h"

# These serve the driver, and hold nothing that a port computes. docs/evidence.md says more.
LEFT_OUT = [
    "reference/call.c",
    "reference/include/karat/clock.h",
    "reference/include/karat/ops.h",
    "reference/ops.c",
    "reference/port.c",
]

# Patterns of operations, for the first prefix that a C file has. Headers act through C files.
_OPERATIONS = {
    "reference/numerics/": ["random_normal", "random_truncated_normal"],
    "reference/pool/": ["*_pool2d"],
    "reference/random/block.c": ["philox_block"],
    "reference/random/fill.c": ["random_*"],
    "reference/random/": ["philox_block", "random_*"],
    "reference/slice/": ["*slice"],
    "reference/sparse/": ["sparse_*"],
    "reference/winograd/": ["winograd_*"],
    "": ["*"],
}


def operations_of(unit: str) -> list[str]:
    """Patterns for the operations that can run the code of a C file."""
    return next(patterns for prefix, patterns in _OPERATIONS.items() if unit.startswith(prefix))


def read_sources(root: Path) -> dict[str, str]:
    """The text of every file that the reference's port is built from, by its path."""
    paths = sorted(root.glob("reference/**/*.[ch]"))
    return {
        str(path.relative_to(root)): path.read_text()
        for path in paths
        if not path.stem.endswith("_test")
    }


def all_mutants(sources: dict[str, str]) -> list[Mutant]:
    """Those of every file that is not left out."""
    header = sources[_PORT_HEADER]
    statuses = header[header.index("  KARAT_FAILED,") : header.index("  KARAT_STATUS_COUNT")]
    errors = re.findall(r"^  (KARAT_\w+),", statuses, re.MULTILINE)
    # The rest of that header is the layout of the interface, which the worker shares.
    functions = [found.span() for found in re.finditer(r"(?ms)^static inline .*?^}", header)]
    return [
        mutant
        for file, source in sources.items()
        if file not in LEFT_OUT
        # WINO-2: the matrices are written as doubles, and used as f32 at best.
        for mutant in mutants_of(file, source, errors, single=file.endswith("/matrices.h"))
        if file != _PORT_HEADER or any(start <= mutant.start < end for start, end in functions)
    ]
