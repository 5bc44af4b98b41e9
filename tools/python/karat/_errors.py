"""The spec's errors, and a port's way to decline a call."""

from karat._native import FAILED, library

# Each kind's status, and whether it carries a "row", a "dim" or neither.
KINDS: dict[str, tuple[int, str | None]] = {
    info.name.decode(): (status, info.index_name and info.index_name.decode())
    for status, info in enumerate(library.statuses[: library.status_count])
    if status > FAILED
}


class Unsupported(Exception):
    """A port raises it to decline a call. That is counted, and is no failure."""


class Error(ValueError):
    """The spec refuses a call. `kind` is its name for the error, such as "out_of_order"."""

    def __init__(
        self, kind: str, note: str = "", *, row: int | None = None, dim: int | None = None
    ) -> None:
        if kind not in KINDS:
            raise ValueError(f"{kind!r} is none of the spec's errors: {', '.join(KINDS)}")
        index_name = KINDS[kind][1]
        self.kind, self.note, self.row, self.dim = kind, note, row, dim
        self.index = row if index_name == "row" else dim if index_name else None
        if index_name and self.index is None:
            raise TypeError(f"the error {kind} needs its {index_name}")
        place = f" at {index_name} {self.index}" if index_name else ""
        super().__init__(kind + place + (f": {note}" if note else ""))

    def __reduce__(self) -> tuple[object, ...]:
        return _rebuild, (self.kind, self.note, self.index)


def _rebuild(kind: str, note: str, index: int | None) -> Error:
    name = KINDS[kind][1]
    return Error(
        kind, note, row=index if name == "row" else None, dim=index if name == "dim" else None
    )


def error_of(status: int, note: bytes, index: int) -> Error:
    """The exception for one of the spec's statuses."""
    return _rebuild(library.statuses[status].name.decode(), note.decode(errors="replace"), index)
