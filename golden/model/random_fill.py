"""Philox and the fills of docs/spec/random.md."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from golden.casefile import BITS_TYPE, Array, Params, Result, Tensor
from golden.model.arithmetic import (
    ceil_div,
    fma,
    require,
    require_input,
    require_shape,
    round_to_bits,
)
from golden.model.functions import hex_floats, log, poly

_FLOATS = ("f16", "bf16", "f32", "f64")
_LOW32 = np.uint64(2**32 - 1)
_CHUNK = 4096  # Groups at a time: the temporaries of an fma then stay in the cache.


@dataclass(frozen=True)
class _Constants:
    """Those of RAND-7 and RAND-9 for one type."""

    smallest: float
    magic: float
    two_over_pi: float
    half_pi: list[float]
    sin: list[float]
    cos: list[float]


_F32 = _Constants(
    smallest=float.fromhex("0x1.ad7f2ap-24"),
    magic=float.fromhex("0x1.8p23"),
    two_over_pi=float.fromhex("0x1.45f306p-1"),
    half_pi=hex_floats("0x1.921fb6p+0 -0x1.777a6p-25 0x1.84698ap-48"),
    sin=hex_floats("0x1.6dbe08p-19 -0x1.a013a8p-13 0x1.11110ep-7 -0x1.555556p-3"),
    cos=hex_floats("0x1.9bd89cp-16 -0x1.6c12d2p-10 0x1.555554p-5"),
)
_F64 = _Constants(
    smallest=float.fromhex("0x1.ad7f29abcaf48p-24"),
    magic=float.fromhex("0x1.8p52"),
    two_over_pi=float.fromhex("0x1.45f306dc9c883p-1"),
    half_pi=hex_floats("0x1.921fb54442d18p+0 0x1.1a62633145c08p-54 -0x1.1f1976b7ed8fcp-106"),
    sin=hex_floats("""
        -0x1.ab17d404de5b3p-41 0x1.61217f0b800d5p-33 -0x1.ae645412c560cp-26
        0x1.71de3a546095bp-19 -0x1.a01a01a019938p-13 0x1.111111111111p-7
        -0x1.5555555555555p-3"""),
    cos=hex_floats("""
        -0x1.907da367a37cbp-37 0x1.1eeb68e93b64cp-29 -0x1.27e4fa17da09ep-22
        0x1.a01a019f4eb01p-16 -0x1.6c16c16c16967p-10 0x1.5555555555555p-5"""),
)


def _philox(key: Sequence[Array | int], counter: Sequence[Array]) -> Array:
    """RAND-1 on words held in u64, as blocks u32[n, 4]."""
    k0, k1 = key
    c0, c1, c2, c3 = counter
    for r in range(10):
        p, q = c0 * 0xD2511F53, c2 * 0xCD9E8D57
        c0, c1 = (q >> 32) ^ c1 ^ ((k0 + r * 0x9E3779B9) % 2**32), q & _LOW32
        c2, c3 = (p >> 32) ^ c3 ^ ((k1 + r * 0xBB67AE85) % 2**32), p & _LOW32
    return np.stack([c0, c1, c2, c3], axis=1).astype(np.uint32)


class _Fill:
    """One call of a fill, checked by RAND-12."""

    def __init__(self, params: Params, inputs: dict[str, Tensor], dtypes: Sequence[str]) -> None:
        require_input(inputs["key"], ["u64"], 1)
        require_input(inputs["counter"], ["u64"], 2)
        self.dtype: str = params["dtype"]
        require(self.dtype in dtypes)
        self.shape: list[int] = params["shape"]
        require_shape(self.dtype, self.shape)
        self.group_size = 2 if BITS_TYPE[self.dtype].itemsize == 8 else 4
        self._key: int = inputs["key"].bits.item()
        self._counter: list[int] = inputs["counter"].bits.tolist()

    def blocks(self, offsets: Array) -> Array:
        """Block C + i for each u64 i (RAND-2)."""
        low = offsets + self._counter[0]
        high = (low < offsets).astype(np.uint64) + self._counter[1]
        key = [self._key % 2**32, self._key >> 32]
        return _philox(key, [low & _LOW32, low >> 32, high & _LOW32, high >> 32])

    def bits(self, groups: Array) -> Array:
        """RAND-4: the first word is the low one, as in a little-endian view."""
        return self.blocks(groups).view(BITS_TYPE[self.dtype])

    def result(self, draw: Callable[[Array], Array]) -> Result:
        """RAND-3 and RAND-11. `draw` maps group numbers to the bits of those groups."""
        size = math.prod(self.shape)
        count = ceil_div(size, self.group_size)
        groups = np.empty((count, self.group_size), BITS_TYPE[self.dtype])
        for first in range(0, count, _CHUNK):
            last = min(first + _CHUNK, count)
            groups[first:last] = draw(np.arange(first, last, dtype=np.uint64))
        output = Tensor(self.dtype, groups.ravel()[:size].reshape(self.shape))
        following = (self._counter[0] + 2**64 * self._counter[1] + 256 * size) % 2**128
        counter = Tensor("u64", np.array([following % 2**64, following >> 64], np.uint64))
        return Result({"output": output, "output_counter": counter})


def _uniforms(blocks: Array, dtype: str) -> Array:
    """RAND-6. The 16-bit types come as f32, where they are exact."""
    if dtype == "f64":
        a, b = blocks[:, 0::2], blocks[:, 1::2]
        return np.asarray(((a & (2**20 - 1)) * 2.0**32 + b) / 2.0**52)
    scale = {"f16": 2**10, "bf16": 2**7, "f32": 2**23}[dtype]
    return (blocks & (scale - 1)).astype(np.float32) / scale


def _sin_cos(angle: Array, constants: _Constants) -> tuple[Array, Array]:
    """RAND-9."""
    half_pi = constants.half_pi
    k = fma(angle, constants.two_over_pi, constants.magic) - constants.magic
    a = fma(-k, half_pi[0], angle)
    r = fma(-k, half_pi[1], a)
    low = fma(-k, half_pi[2], fma(-k, half_pi[1], a - r))
    z = r * r
    s = r + fma(r * z, poly(constants.sin, z), low)
    n = -0.5 * r
    head = fma(n, r, 1)
    c = head + fma(z * z, poly(constants.cos, z), fma(-r, low, fma(n, r, 1 - head)))
    quadrant = k.astype(np.intp) & 3
    return np.choose(quadrant, [s, c, -s, -c]), np.choose(quadrant, [c, -s, -c, s])


def _normals(blocks: Array, dtype: str) -> Array:
    """RAND-7, before the rounding to a 16-bit type."""
    u, v = _uniforms(blocks, "f64" if dtype == "f64" else "f32").reshape(-1, 2).T
    if dtype == "f64":
        constants, angle = _F64, float.fromhex("0x1.921fb54442d18p+2") * v
    else:
        high, low = hex_floats("0x1.921fb6p+2 -0x1.777a5cp-23")
        constants, angle = _F32, fma(v, high, v * low)
    radius = np.sqrt(-2 * log(np.maximum(u, constants.smallest)))
    sin, cos = _sin_cos(angle, constants)
    return np.stack([sin * radius, cos * radius], axis=1).reshape(len(blocks), -1)


def philox_block(params: Params, inputs: dict[str, Tensor]) -> Result:
    keys, counters = inputs["keys"], inputs["counters"]
    require_input(keys, ["u32"], None, 2)  # RAND-12
    require_input(counters, ["u32"], len(keys.bits), 4)
    blocks = _philox(list(keys.bits.T.astype(np.uint64)), list(counters.bits.T.astype(np.uint64)))
    return Result({"output": Tensor("u32", blocks)})


def random_bits(params: Params, inputs: dict[str, Tensor]) -> Result:
    fill = _Fill(params, inputs, ("u32", "i32", "u64", "i64"))
    return fill.result(fill.bits)


def random_int(params: Params, inputs: dict[str, Tensor]) -> Result:
    fill = _Fill(params, inputs, ("i32", "i64"))
    low, high = params["minval"], params["maxval"]
    modulus = 256 ** BITS_TYPE[fill.dtype].itemsize
    require(all(-modulus <= 2 * limit < modulus for limit in (low, high)))  # RAND-12
    require(low < high or 0 in fill.shape, "empty_range")  # RAND-13
    # RAND-5: the unsigned sum wraps to the two's complement of the signed one.
    return fill.result(lambda groups: fill.bits(groups) % (high - low) + low % modulus)


def random_uniform(params: Params, inputs: dict[str, Tensor]) -> Result:
    fill = _Fill(params, inputs, _FLOATS)
    dtype = fill.dtype
    return fill.result(lambda groups: round_to_bits(_uniforms(fill.blocks(groups), dtype), dtype))


def random_normal(params: Params, inputs: dict[str, Tensor]) -> Result:
    fill = _Fill(params, inputs, _FLOATS)
    dtype = fill.dtype
    return fill.result(lambda groups: round_to_bits(_normals(fill.blocks(groups), dtype), dtype))


def random_truncated_normal(params: Params, inputs: dict[str, Tensor]) -> Result:
    fill = _Fill(params, inputs, _FLOATS)
    size = fill.group_size

    def draw(offsets: Array, held: Array | None = None) -> Array:
        """RAND-10: moves the kept candidates to the front, and tops up the groups left short."""
        z = _normals(fill.blocks(offsets), fill.dtype)
        if held is not None:
            z = np.hstack([held, z])
        z = np.take_along_axis(z, np.argsort(np.abs(z) >= 2, kind="stable")[:, :size], axis=1)
        short = np.abs(z[:, -1]) >= 2
        if short.any():
            z[short] = draw(offsets[short] + 1, z[short])
        return z

    spacing = 128 if fill.dtype == "f64" else 256
    return fill.result(lambda groups: round_to_bits(draw(groups * spacing), fill.dtype))
