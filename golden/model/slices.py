"""The slices of docs/spec/slice.md. A `range` holds a dimension's start, step and count."""

import math

import numpy as np

from golden.casefile import Params, Result, Tensor
from golden.model.arithmetic import require, require_shape

_MAX_RANK = 8
_MAX_ENTRIES = 31


def _checked_input(params: Params, inputs: dict[str, Tensor]) -> tuple[Tensor, int]:
    """The input and the alignment (SLICE-2)."""
    tensor, alignment = inputs["input"], params.get("alignment", 64)
    require(tensor.bits.ndim <= _MAX_RANK and alignment >= 0)
    require_shape(tensor.dtype, tensor.bits.shape)
    return tensor, alignment


def _view(tensor: Tensor, picks: list[range], alignment: int) -> int | None:
    """SLICE-9."""
    if not all(picks):
        return None
    shape = tensor.bits.shape
    whole = [(p.start, p.step, len(p)) == (0, 1, d) for p, d in zip(picks, shape, strict=True)]
    if all(whole):
        return 0
    rows = picks[0]
    if rows.step != 1 or not all(whole[1:]):
        return None
    row_bytes = tensor.bits.itemsize * math.prod(shape[1:])
    sizes = [row_bytes] if len(shape) > 1 else [rows.start * row_bytes, len(rows) * row_bytes]
    aligned = alignment == 0 or all(size % alignment == 0 for size in sizes)
    return rows.start * row_bytes if aligned else None


def _select(tensor: Tensor, picks: list[range], shape: list[int], alignment: int) -> Result:
    """SLICE-1."""
    onwards = tensor.bits[tuple(slice(p.start, None, p.step) for p in picks)]
    selected = onwards[tuple(slice(len(p)) for p in picks)]
    output = Tensor(tensor.dtype, np.array(selected, order="C").reshape(shape))
    return Result({"output": output}, view=_view(tensor, picks, alignment))


def plain_slice(params: Params, inputs: dict[str, Tensor]) -> Result:
    """SLICE-3 and SLICE-4."""
    tensor, alignment = _checked_input(params, inputs)
    require(len(params["begin"]) == len(params["size"]) == tensor.bits.ndim, "bad_lengths")
    picks = []
    for dim, d in enumerate(tensor.bits.shape):
        begin, size = params["begin"][dim], params["size"][dim]
        count = d - begin if size == -1 else size
        require(d > 0 or begin == count == 0, "nonzero_on_empty_dim", dim=dim)
        require(0 <= begin <= d, "begin_out_of_range", dim=dim)
        require(0 <= count <= d - begin, "size_out_of_range", dim=dim)
        picks.append(range(begin, begin + count))
    return _select(tensor, picks, [len(p) for p in picks], alignment)


def strided_slice(params: Params, inputs: dict[str, Tensor]) -> Result:
    """SLICE-5 to SLICE-8."""
    tensor, alignment = _checked_input(params, inputs)
    begins, ends, strides = params["begin"], params["end"], params["strides"]
    require(len(begins) == len(ends) == len(strides) <= _MAX_ENTRIES, "bad_lengths")
    require((params.get("ellipsis_mask", 0) % 2**64).bit_count() <= 1, "multiple_ellipses")

    def flagged(mask: str, entry: int) -> bool:
        return bool(params.get(f"{mask}_mask", 0) >> entry & 1)

    roles = [
        next(
            (role for role in ("ellipsis", "new_axis", "shrink_axis") if flagged(role, i)), "range"
        )
        for i in range(len(begins))
    ]
    if "ellipsis" not in roles:
        roles.append("ellipsis")
    extents = tensor.bits.shape
    unused = len(extents) - roles.count("shrink_axis") - roles.count("range")
    require(unused >= 0, "too_many_indices")

    picks: list[range] = []
    shape: list[int] = []
    for i, role in enumerate(roles):
        dim = len(picks)
        if role == "ellipsis":
            picks += map(range, extents[dim : dim + unused])
            shape += extents[dim : dim + unused]
        elif role == "new_axis":
            shape.append(1)
        else:
            d, step = extents[dim], strides[i]
            require(step != 0, "zero_stride", dim=dim)
            if role == "shrink_axis":  # SLICE-7
                require(step > 0, "shrink_negative_stride")
                require(-d <= begins[i] < d, "shrink_out_of_range", dim=dim)
                picks.append(range(d)[begins[i] :: step][:1])
            else:  # SLICE-6
                begin = None if flagged("begin", i) else begins[i]
                end = None if flagged("end", i) else ends[i]
                picks.append(range(d)[begin:end:step])
                shape.append(len(picks[-1]))
    return _select(tensor, picks, shape, alignment)
