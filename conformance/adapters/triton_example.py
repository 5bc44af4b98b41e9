"""A softmax and a flash attention in Triton, as a port.

    karat run triton_example.py                       # on a GPU
    TRITON_INTERPRET=1 karat run triton_example.py    # on the CPU, slowly

Karat reports as declined each case with an input or a parameter that a function does not take.
"""

from typing import Any

import torch
import triton
import triton.language as tl

import karat

INTERPRETED = triton.knobs.runtime.interpret
if not INTERPRETED and not torch.cuda.is_available():
    raise RuntimeError("there is no GPU: set TRITON_INTERPRET=1")

DEVICE = "Triton's interpreter" if INTERPRETED else torch.cuda.get_device_name()
# In bf16, the interpreter cuts results off instead of rounding them, and its tl.dot is wrong.
TYPES = "f32 f16" if INTERPRETED else "f32 f16 bf16"
TILE = 32  # Of queries, and of keys.


def _tensor(array: Any) -> Any:
    return torch.from_dlpack(karat.dlpack(array)).to("cpu" if INTERPRETED else "cuda")


@triton.jit  # type: ignore[untyped-decorator]
def _softmax(
    x: tl.tensor, y: tl.tensor, width: tl.tensor, scale: tl.tensor, BLOCK: tl.constexpr
) -> None:
    """Each program holds one whole row."""
    columns = tl.arange(0, BLOCK)
    at, inside = tl.program_id(0) * width + columns, columns < width
    scores = tl.where(inside, tl.load(x + at, inside).to(tl.float32) * scale, -float("inf"))
    terms = tl.exp(scores - tl.max(scores, 0))
    tl.store(y + at, terms / tl.sum(terms, 0), inside)


@karat.kernel(types=TYPES, integer_bits=32)
def softmax(input: Any, scale: float) -> Any:
    width = input.shape[-1]
    if width > 32768:
        raise karat.Unsupported("a row must fit in one program")
    x = _tensor(input)
    y = torch.empty_like(x)
    if input.size:
        _softmax[(input.size // width,)](x, y, width, scale, triton.next_power_of_2(width))
    return y


@triton.jit  # type: ignore[untyped-decorator]
def _attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    output: tl.tensor,
    queries: tl.tensor,
    keys: tl.tensor,
    depth: tl.tensor,
    group: tl.tensor,
    lead: tl.tensor,
    scale: tl.tensor,
    TILE: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    """Each program takes a tile of one head's queries. Query i sees the keys up to i + lead."""
    head, first = tl.program_id(0), tl.program_id(1) * TILE
    rows, d = first + tl.arange(0, TILE)[:, None], tl.arange(0, DEPTH)[None, :]
    q_at, q_inside = (head * queries + rows) * depth + d, (rows < queries) & (d < depth)
    q_tile = tl.load(q + q_at, q_inside, 0.0)

    largest = tl.full((TILE, 1), -float("inf"), tl.float32)
    total = tl.zeros((TILE, 1), tl.float32)
    sums = tl.zeros((TILE, DEPTH), tl.float32)
    for start in range(0, tl.minimum(keys, first + TILE + lead), TILE):
        j = start + tl.arange(0, TILE)
        at = (head // group * keys + j[:, None]) * depth + d
        inside = (j[:, None] < keys) & (d < depth)
        k_tile, v_tile = tl.load(k + at, inside, 0.0), tl.load(v + at, inside, 0.0)
        # Without "ieee", f32 is cut to TF32, which `operand_bits=11` would have to declare.
        scores = tl.dot(q_tile, tl.trans(k_tile), input_precision="ieee") * scale
        scores = tl.where((j[None, :] < keys) & (j[None, :] <= rows + lead), scores, -float("inf"))

        # The online softmax: what has been summed so far is rescaled to the new maximum.
        raised = tl.maximum(largest, tl.max(scores, 1, keep_dims=True))
        shift = tl.where(raised == -float("inf"), 0.0, raised)  # It may have seen no key yet.
        weights, rescale = tl.exp(scores - shift), tl.exp(largest - shift)
        total = total * rescale + tl.sum(weights, 1, keep_dims=True)
        sums = sums * rescale + tl.dot(weights.to(v_tile.dtype), v_tile, input_precision="ieee")
        largest = raised
    tl.store(output + q_at, tl.where(total == 0, 0.0, sums / total), q_inside)


@karat.kernel(types=TYPES, integer_bits=32)
def attention(q: Any, k: Any, v: Any, *, scale: float, causal: str) -> Any:
    (batch, heads, queries, depth), (_, key_heads, keys, _) = q.shape, k.shape
    if v.shape != k.shape or depth > 128:
        raise karat.Unsupported("keys and values have one head size, of at most 128")
    lead = {"none": keys, "top_left": 0, "bottom_right": keys - queries}[causal]
    inputs = [_tensor(each) for each in (q, k, v)]
    output = torch.empty_like(inputs[0])
    if q.size:
        sizes = (queries, keys, depth, heads // key_heads, lead)
        padded_depth = max(16, triton.next_power_of_2(depth))
        grid = (batch * heads, triton.cdiv(queries, TILE))
        _attention[grid](*inputs, output, *sizes, scale, TILE, padded_depth)
    return output
