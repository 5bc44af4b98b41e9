"""Other ways to compute Winograd's operations, with a rounding after every step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np

from conformance.tests.support import tensor_of, values
from golden.casefile import Array, Case, Result


@dataclass(frozen=True)
class Algorithm:
    """The matrices of A ((G g G') . (B d B')) A'."""

    b: Array
    g: Array
    a: Array


def from_points(*points: float, fractions_in_b: bool = False) -> Algorithm:
    """Toom-Cook at these points and infinity."""

    def powers(rows: int) -> Array:
        return np.column_stack([np.vander(points, rows, increasing=True).T, np.eye(rows)[-1]])

    size = len(points) + 1
    b, g, a = np.linalg.inv(powers(size)), powers(3).T, powers(size - 2)
    b[abs(b) < 1e-12] = 0
    if not fractions_in_b:
        scale = np.array([np.prod([p - q for q in points if q != p]) for p in points] + [1])
        b, g = np.round(b * scale[:, None], 9), g / scale[:, None]
    return Algorithm(b, g, a)


def _floats(bits: str) -> Array:
    return np.array([int(word, 16) for word in bits.split()], "u4").view("f4").reshape(-1, 6)


SPEC = from_points(0, 0.5**0.5, -(0.5**0.5), 2**0.5, -(2**0.5), fractions_in_b=True)
TEXTBOOK = from_points(0, 1, -1, 2, -2)
F2 = from_points(0, 1, -1)
F6 = from_points(0, 1, -1, 2, -2, 0.5, -0.5)

# What TFLite's GPU delegate computes at run time in f32, without and with a fused multiply-add.
_TFLITE_A = _floats("""
    3f800000 3f800000 3f800000 3f800000 3f800000 00000000
    00000000 3f3504f3 bf3504f3 3fb504f3 bfb504f3 00000000
    00000000 3effffff 3effffff 3fffffff 3fffffff 00000000
    00000000 3eb504f3 beb504f3 403504f3 c03504f3 3f800000""")
TFLITE = Algorithm(
    _floats("""
    3f800000 33800000 c0200002 b4000000 3f800001 00000000
    00000000 3f715bf0 3faaaaab bef15bee bf2aaaac 00000000
    00000000 bf715bef 3faaaaac 3ef15bf0 bf2aaaac 00000000
    00000000 bdf15bef bdaaaaab 3e715bef 3e2aaaac 00000000
    00000000 3df15bf1 bdaaaaad be715bf1 3e2aaaac 00000000
    00000000 3f800000 b3800001 c0200000 00000000 3f800000"""),
    np.column_stack([_TFLITE_A[:3, :5], [0, 0, 1]]).T,
    _TFLITE_A,
)
TFLITE_FUSED = replace(
    TFLITE,
    b=_floats("""
    3f800000 32800000 c0200001 b3c00000 3f800001 00000000
    00000000 3f715bf0 3faaaaab bef15bee bf2aaaac 00000000
    00000000 bf715bee 3faaaaac 3ef15bf0 bf2aaaac 00000000
    00000000 bdf15bef bdaaaaac 3e715bef 3e2aaaac 00000000
    00000000 3df15bef bdaaaaad be715bf1 3e2aaaac 00000000
    00000000 3f7fffff b33504f4 c0200000 00000000 3f800000"""),
)


def _types(case: Case) -> tuple[str, str]:
    """Of storage, and of the channel sum."""
    precision = case.params["precision"]
    return "f4" if precision == "f32" else "f2", "f2" if precision == "f16" else "f4"


def _transform(matrix: Array, tiles: Array, dtype: str) -> Array:
    """M x M' on the first two axes."""
    tiles = tiles.astype(dtype)
    for _ in range(2):
        rows = [reduce(np.add, map(np.multiply, row, tiles)) for row in matrix.astype(dtype)]
        tiles = np.stack(rows, axis=1)
    return tiles


def _tiles(case: Case, step: int) -> Array:
    """[y, x, image, tile row, tile column, channel]."""
    top, left, bottom, right = case.params["padding"]
    image = np.pad(values(case.inputs["input"]), [(0, 0), (top, bottom), (left, right), (0, 0)])
    image = np.pad(
        image, [(0, 0), *((0, (2 - extent) % step) for extent in image.shape[1:3]), (0, 0)]
    )
    windows = np.lib.stride_tricks.sliding_window_view(image, (step + 2, step + 2), axis=(1, 2))
    return np.moveaxis(windows[:, ::step, ::step], (4, 5), (0, 1))


def _filters(case: Case, algorithm: Algorithm, dtype: str) -> Array:
    return _transform(algorithm.g, values(case.inputs["weights"]).transpose(1, 2, 0, 3), dtype)


def _finish(case: Case, algorithm: Algorithm, sums: Array, dtype: str) -> Array:
    tiles = _transform(algorithm.a, sums, dtype) + values(case.inputs["bias"]).astype(dtype)
    step, _, images, down, across, filters = tiles.shape
    image = tiles.transpose(2, 3, 0, 4, 1, 5).reshape(images, down * step, across * step, filters)
    _, height, width, _ = case.result.outputs["output"].bits.shape
    return np.asarray(image[:, :height, :width])


def compute(case: Case, algorithm: Algorithm, *, wide: bool = False, sum_type: str = "") -> Array:
    """Any of the four operations. `wide` computes in float64, and rounds only what is stored."""
    storage, promised = _types(case)
    arithmetic, sum_type = ("f8", "f8") if wide else (storage, sum_type or promised)
    shape = case.result.outputs["output"].bits.shape
    if case.op == "winograd_filter":
        return _filters(case, algorithm, "f8" if wide else "f4").transpose(2, 0, 1, 3)
    if case.op == "winograd_output":
        grid = (shape[0], 6, 6, -(-shape[1] // 4), -(-shape[2] // 4), shape[3])
        return _finish(
            case,
            algorithm,
            np.moveaxis(values(case.inputs["input"]).reshape(grid), 0, 2),
            arithmetic,
        )

    v = _transform(algorithm.b, _tiles(case, len(algorithm.a)), arithmetic).astype(storage)
    if case.op == "winograd_input":
        return np.moveaxis(v, 2, 0).reshape(shape)
    u = _filters(case, algorithm, "f4").astype(storage)[:, :, None, None, None]
    sums = np.zeros((*v.shape[:-1], shape[3]), sum_type)
    for channel in reversed(range(v.shape[-1])):
        sums += v[..., channel, None].astype(sum_type) * u[..., channel].astype(sum_type)
    return _finish(case, algorithm, sums.astype(storage), arithmetic)


def direct(case: Case, *, wide: bool = False) -> Array:
    """The convolution with no tiles, as one long sum that starts from the bias."""
    sum_type = "f8" if wide else _types(case)[1]
    taps = _tiles(case, 1).astype(sum_type)
    weights = values(case.inputs["weights"]).astype(sum_type)
    sums = np.zeros(case.result.outputs["output"].bits.shape, sum_type)
    sums += values(case.inputs["bias"]).astype(sum_type)
    for y, x, channel in np.ndindex(weights.shape[1:]):
        sums += taps[y, x, ..., channel, None] * weights[:, y, x, channel]
    return sums


def case_of(op: str, precision: str, inputs: dict[str, Array], pad: int = 1) -> Case:
    """A call of the convolution, or of its input or output transform, on a user's own data."""
    dtype = "f32" if precision == "f32" else "f16"
    images, height, width, channels = inputs["input"].shape
    params: dict[str, object] = {"precision": precision}
    if op == "winograd_output":
        shape = (images, 4, 4 * width, channels)
        params["size"] = shape[1:3]
    else:
        height, width = height + 2 * pad - 2, width + 2 * pad - 2
        params["padding"] = [pad] * 4
        if op == "winograd_input":
            shape = (images, 36, -(-height // 4) * -(-width // 4), channels)
        else:
            shape = (images, height, width, len(inputs["weights"]))
    tensors = {name: tensor_of(array, dtype) for name, array in inputs.items()}
    return Case(op, params, tensors, Result({"output": tensor_of(np.zeros(shape), dtype)}), {})


Maker = Callable[[np.random.Generator, tuple[int, ...]], Array]


def _smooth(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return np.asarray(rng.normal(size=shape).cumsum(1).cumsum(2) / shape[1])


def _stripes(rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    return np.asarray(rng.normal(size=(4, shape[3]))[np.indices(shape[:3]).sum(0) % 4])


def _with_strong_part(part: Any, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """The rest is so weak that a sum in half may lose it."""
    scale = np.full(shape, 2.0 ** rng.uniform(-13, -6))
    scale[part] = 4
    return np.asarray(rng.normal(size=shape) * scale)


# Data for tensors of rank 4. Most kinds make the rounding errors of different outputs alike.
DATA: dict[str, Maker] = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "relu": lambda rng, shape: np.maximum(rng.normal(size=shape), 0),
    "positive": lambda rng, shape: rng.uniform(size=shape),
    "large_mean": lambda rng, shape: rng.normal(1, 0.1, shape),
    "nearly_constant": lambda rng, shape: rng.normal(rng.uniform(1, 2), 0.002, shape),
    "constant": lambda rng, shape: np.full(shape, rng.uniform(0.1, 2)),
    "constant_channels": lambda rng, shape: np.broadcast_to(rng.normal(size=shape[3]), shape),
    "repeated": lambda rng, shape: np.broadcast_to(rng.normal(size=shape[1:]), shape),
    "stripes": _stripes,
    "smooth": _smooth,
    "signs": lambda rng, shape: rng.choice([-1, 1], shape) * rng.uniform(0.1, 2),
    "quantised": lambda rng, shape: rng.integers(0, 4, shape) * rng.uniform(0.1, 1),
    "sparse": lambda rng, shape: rng.normal(size=shape) * (rng.uniform(size=shape) < 0.05),
    "heavy_tails": lambda rng, shape: rng.lognormal(-2, 2, shape),
    "uneven_channels": lambda rng, shape: rng.normal(size=shape) * rng.lognormal(-2, 2, shape[3]),
    "one_strong_place": partial(_with_strong_part, np.s_[:, 1, 1]),
    "one_strong_channel": partial(_with_strong_part, np.s_[..., 0]),
    "faint": lambda rng, shape: rng.normal(size=shape) * 2.0**-13,
}


def layer(
    precision: str,
    shape: tuple[int, int, int, int],
    filters: int,
    *,
    data: tuple[str, str] = ("relu", "normal"),
    bias: float = 0.1,
    pad: int = 1,
    seed: int = 0,
) -> Case:
    """A convolution with these kinds of input and weights, scaled as in a trained network."""
    rng = np.random.default_rng(seed)
    inputs = {
        "input": DATA[data[0]](rng, shape),
        "weights": DATA[data[1]](rng, (filters, 3, 3, shape[3])) * (2 / 9 / shape[3]) ** 0.5,
        "bias": rng.normal(size=filters) * bias,
    }
    return case_of("winograd_conv2d", precision, inputs, pad)


def stage(op: str, precision: str, data: str, *, bias: float = 0.1, seed: int = 0) -> Case:
    """The input or the output transform of 32 tiles of 16 channels."""
    rng = np.random.default_rng(seed)
    if op == "winograd_input":
        return case_of(op, precision, {"input": DATA[data](rng, (2, 16, 16, 16))})
    inputs = {"input": DATA[data](rng, (2, 36, 16, 16)), "bias": rng.normal(size=16) * bias}
    return case_of(op, precision, inputs)


ADMITTED: dict[str, Callable[[Case], Array]] = {
    "spec": partial(compute, algorithm=SPEC),
    "tflite": partial(compute, algorithm=TFLITE),
    "float64": partial(compute, algorithm=SPEC, wide=True),
    "textbook": partial(compute, algorithm=TEXTBOOK),
    "f2x2": partial(compute, algorithm=F2),
    "direct": direct,
    "direct_float64": partial(direct, wide=True),
}
