"""Between the spec's codes and scales, and the rows of blocks that ggml and GGUF files hold."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import karat


@dataclass(frozen=True)
class Layout:
    """One of ggml's blocks is the scales of `group` blocks of the spec's, and then their codes."""

    number: int  # In ggml's enumeration of types, which GGUF files share.
    length: int  # Of a block of the spec's, in elements.
    per_byte: int
    codes: str
    scales: str
    group: int = 1

    @property
    def elements(self) -> int:
        return self.group * self.length

    @property
    def scale_bytes(self) -> int:
        return self.group * karat.dtype(self.scales).itemsize

    @property
    def size(self) -> int:
        return self.scale_bytes + self.elements // self.per_byte


_LAYOUTS = {
    "q4_0": Layout(2, 32, 2, "u8", "f16"),
    "q8_0": Layout(8, 32, 1, "i8", "f16"),
    "mxfp4": Layout(39, 32, 2, "u8", "f8_e8m0"),
    "nvfp4": Layout(40, 16, 2, "u8", "f8_e4m3", group=4),
}


def layout_of(format: str) -> Layout:
    if format not in _LAYOUTS:
        raise karat.Unsupported(f"there is no {format}")
    return _LAYOUTS[format]


def padded(rows: Any, multiple: int) -> Any:
    """A contiguous copy, with zeros after each row up to a multiple."""
    count, width = rows.shape
    longer = np.zeros((count, width + -width % multiple), rows.dtype)
    longer[:, :width] = rows
    return longer


def pack(layout: Layout, codes: Any, scales: Any) -> Any:
    """ggml's rows, as bytes. A byte there holds the codes i and i + length / 2 of a block."""
    code_bytes = layout.size - layout.scale_bytes
    heads = padded(scales, layout.group).view(np.uint8).reshape(-1, layout.scale_bytes)
    body = padded(codes, code_bytes).view(np.uint8)
    if layout.per_byte == 2:
        halves = np.stack([body & 15, body >> 4], -1).reshape(-1, 2, layout.length // 2)
        body = halves[:, 0] | halves[:, 1] << 4
    width = -(-scales.shape[1] // layout.group) * layout.size
    return np.hstack([heads, body.reshape(-1, code_bytes)]).reshape(len(codes), width)


def unpack(layout: Layout, rows: Any, k: int) -> tuple[Any, Any]:
    """The codes and the scales of the first k elements of each of ggml's rows."""
    count, width = len(rows), rows.shape[1] // layout.size * layout.elements
    heads, body = np.hsplit(rows.reshape(-1, layout.size), [layout.scale_bytes])
    if layout.per_byte == 2:
        body = body.reshape(-1, layout.length // 2)
        ordered = np.hstack([body & 15, body >> 4])
        body = ordered[:, 0::2] | ordered[:, 1::2] << 4
    codes = body.view(karat.dtype(layout.codes)).reshape(count, width // layout.per_byte)
    scales = heads.copy().view(karat.dtype(layout.scales)).reshape(count, width // layout.length)
    return codes[:, : k // layout.per_byte], scales[:, : k // layout.length]
