"""A strided slice as Python's own indexing."""

from collections.abc import Sequence
from types import EllipsisType

Entry = int | slice | EllipsisType | None


def python_index(
    begin: Sequence[int],
    end: Sequence[int],
    strides: Sequence[int],
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> tuple[Entry, ...]:
    """What to put in `input[...]` for a sound call of `strided_slice`. It has one ellipsis."""
    entries: list[Entry] = []
    for i, (first, stop, step) in enumerate(zip(begin, end, strides, strict=True)):
        if ellipsis_mask >> i & 1:
            entries.append(...)
        elif new_axis_mask >> i & 1:
            entries.append(None)
        elif shrink_axis_mask >> i & 1:
            entries.append(first)
        else:
            entries.append(
                slice(
                    None if begin_mask >> i & 1 else first,
                    None if end_mask >> i & 1 else stop,
                    step,
                )
            )
    return tuple(entries) if ... in entries else (*entries, ...)
