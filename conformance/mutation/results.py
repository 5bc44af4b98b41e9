"""What became of each mutant, kept between runs."""

import json
import threading
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path


class Fate(StrEnum):
    NOT_COMPILING = "not compiling"
    SAME_CODE = "equivalent by object code"
    KILLED = "killed"
    ALIVE = "alive"


@dataclass(frozen=True)
class Result:
    """A mutant's fate, with the fingerprint of the sources that it was built from."""

    fate: Fate
    sources: str
    how: str = ""  # The status of the case that killed it.
    case: str = ""
    # If it is alive: each operation that it can affect, with the fingerprint of its cases.
    passed: dict[str, str] = field(default_factory=dict)

    def holds_for(self, ids: frozenset[str], cases: dict[str, str]) -> bool:
        """Released cases never change, so a kill holds as long as its case is in the suite."""
        if self.fate == Fate.KILLED and self.case not in ids:
            return False
        return self.passed.items() <= cases.items()


class StoredResults:
    """A file with a line for each result. It is only appended to, so a run can be interrupted."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self.results: dict[str, Result] = {}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        for key, fields in map(json.loads, path.read_text().splitlines()):
            self.results[key] = Result(**fields | {"fate": Fate(fields["fate"])})

    def record(self, key: str, result: Result) -> None:
        with self._lock, self._path.open("a") as file:
            self.results[key] = result
            file.write(json.dumps([key, asdict(result)]) + "\n")
