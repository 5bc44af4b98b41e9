"""Seeded random formulas, and their evaluation in f32 as different kernels would do it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import karat

Array = np.typing.NDArray[Any]
Node = tuple[Any, ...]  # A step's name, and its operands or settings.

F32 = np.float32
ORDERS = ("forward", "backward", "pairwise", "lanes", "sorted", "shuffled")
_UNARY = "exp log sqrt tanh abs negative square sin cos log1p expm1 floor relu softmax rounded"
_BINARY = "add add subtract subtract multiply multiply divide maximum minimum"
_SUMS = "sum mean cumsum var max matmul einsum prod"
_MOVES = "roll flip pad"
_CONSTANTS = (0.1, 0.5, 1, 2, 3, -1.7, 1e-5, 1000.0)


def draw_formula(rng: np.random.Generator, depth: int) -> Node:
    """Its value always broadcasts to [rows, width]."""
    if depth == 0:
        return ("input", int(rng.integers(3)))
    name = rng.choice(
        rng.choice(
            [_UNARY, _BINARY, _BINARY, _SUMS, _MOVES, "where"],
            p=[0.26, 0.22, 0.22, 0.2, 0.04, 0.06],
        ).split()
    )
    count = 4 if name == "where" else 2 if name in (*_BINARY.split(), "einsum") else 1
    operands = [
        draw_formula(rng, depth - 1 if i == 0 else int(rng.integers(depth))) for i in range(count)
    ]
    if name in _BINARY.split() and rng.random() < 0.2:
        operands[1] = ("constant", _CONSTANTS[rng.integers(len(_CONSTANTS))])
    return (str(name), *operands)


def draw_inputs(rng: np.random.Generator, kind: np.dtype[Any]) -> list[Array]:
    """Two matrices, a row, and the weights of a product."""
    rows, width = int(rng.integers(1, 5)), int(rng.choice([1, 2, 7, 33, 64, 300]))
    makers: list[Callable[[tuple[int, ...]], Array]] = [
        lambda shape: rng.normal(size=shape),
        lambda shape: rng.normal(size=shape),
        lambda shape: rng.normal(size=shape) + 4,
        lambda shape: rng.normal(size=shape) + 1000,
        lambda shape: rng.normal(size=shape) * 2.0 ** rng.integers(-12, 12, shape),
        lambda shape: rng.integers(-3, 4, shape) * 1.0,
        lambda shape: rng.integers(-3, 4, shape) * 0.1,
        lambda shape: np.full(shape, rng.normal()),
        lambda shape: rng.normal(size=shape) * 2.0**-70,
        lambda shape: np.where(
            rng.random(shape) < 0.05,
            rng.choice([np.inf, -np.inf, np.nan, 0], shape),
            rng.normal(size=shape),
        ),
    ]
    alike = rng.integers(len(makers)) if rng.random() < 0.4 else None
    shapes = [(rows, width), (rows, width), (width,), (width, width)]
    return [
        makers[rng.integers(len(makers)) if alike is None else alike](each).astype(kind)
        for each in shapes
    ]


class Plain:
    """Evaluates a formula as its author would write it."""

    def __init__(self, *inputs: Any) -> None:
        self.inputs, self.shape = inputs, inputs[0].shape

    def __call__(self, node: Node) -> Any:
        if node[0] in ("input", "constant"):
            return self.inputs[node[1]] if node[0] == "input" else self.constant(node[1])
        return self.step(node[0], node[1:])

    def constant(self, value: float) -> Any:
        return value

    def whole(self, node: Node) -> Any:
        return np.broadcast_to(self(node), self.shape)

    def total(self, x: Any) -> Any:
        return x.sum(axis=-1, keepdims=True)

    def step(self, name: str, parts: tuple[Node, ...]) -> Any:
        if name in _SUMS.split() or name in _MOVES.split() or name == "softmax":
            return self.along_rows(name, *map(self.whole, parts))
        operands = list(map(self, parts))
        if name == "where":
            return np.where(operands[0] < operands[1], *operands[2:])
        if name == "rounded":
            return karat.rounded(operands[0])
        return np.maximum(operands[0], 0) if name == "relu" else getattr(np, name)(*operands)

    def along_rows(self, name: str, x: Any, y: Any = None) -> Any:
        if name == "softmax":
            terms = np.exp(x - x.max(axis=-1, keepdims=True))
            return terms / self.total(terms)
        steps: dict[str, Callable[[], Any]] = {
            "sum": lambda: self.total(x),
            "cumsum": lambda: np.cumsum(x, axis=-1),
            "matmul": lambda: x @ self.inputs[3],
            "einsum": lambda: np.einsum("ij,ij->i", x, y)[:, None],
            "roll": lambda: np.roll(x, 1, axis=-1),
            "flip": lambda: x[::-1, ::-1],
            "pad": lambda: np.pad(x, ((0, 0), (1, 0)))[:, :-1],
        }
        return steps[name]() if name in steps else getattr(x, name)(axis=-1, keepdims=True)


def _fma(a: Any, b: Any, c: Any) -> Any:
    return (np.asarray(a, np.float64) * b + c).astype(F32)


@dataclass(frozen=True)
class Habits:
    """`fused` kernels also multiply by reciprocals, work in base 2 and use Welford's method."""

    order: str
    fused: bool
    rounds: bool


class Kernel(Plain):
    """Evaluates it in f32."""

    def __init__(self, habits: Habits, *inputs: Array) -> None:
        super().__init__(*(each.astype(F32) for each in inputs))
        self.habits, self.stored = habits, inputs[0].dtype

    def constant(self, value: float) -> Any:
        return F32(value)

    def total(self, x: Any, y: Any = None) -> Any:
        """Of the products with `y`, if there is one."""
        order = self.habits.order
        if y is not None and self.habits.fused and order == "forward":
            x, y = np.broadcast_arrays(x, y)
            chain = np.zeros(x.shape[:-1], F32)
            for i in range(x.shape[-1]):
                chain = _fma(x[..., i], y[..., i], chain)
            return chain[..., None]
        x = x if y is None else x * y
        if order == "pairwise":
            while x.shape[-1] > 1:
                x = np.concatenate(
                    [x[..., :-1:2] + x[..., 1::2], x[..., x.shape[-1] // 2 * 2 :]], -1
                )
            return x
        if order == "lanes":
            lanes = [np.cumsum(x[..., i::8], axis=-1)[..., -1:] for i in range(min(8, x.shape[-1]))]
            x = np.concatenate(lanes, axis=-1)
        shuffle = np.random.default_rng(0).permutation(x.shape[-1])
        x = {"backward": x[..., ::-1], "shuffled": x[..., shuffle]}.get(order, x)
        return np.cumsum(np.sort(x) if order == "sorted" else x, axis=-1)[..., -1:]

    def step(self, name: str, parts: tuple[Node, ...]) -> Any:
        fused, inner = self.habits.fused, parts[0]
        if fused and name in ("add", "subtract") and inner[0] == "multiply":
            return _fma(
                self(inner[1]), self(inner[2]), self(parts[1]) * F32(1 if name == "add" else -1)
            )
        if fused and name == "divide":
            return self(inner) * (1 / self(parts[1]))
        if fused and name == "exp":
            return np.exp2(self(inner) * F32(np.log2(np.e)))
        if self.habits.order == "backward" and name == inner[0] == "multiply":
            return self(inner[1]) * (self(inner[2]) * self(parts[1]))
        if name == "rounded":
            return (
                self(inner).astype(self.stored).astype(F32) if self.habits.rounds else self(inner)
            )
        return super().step(name, parts)

    def variance(self, x: Array) -> Any:
        if not self.habits.fused:
            centred = x - self.along_rows("mean", x)
            return self.total(centred, centred) / F32(x.shape[-1])
        mean = squares = np.zeros(len(x), F32)
        for count, column in enumerate(x.T, 1):
            step = column - mean
            mean = mean + step / F32(count)
            squares = _fma(step, column - mean, squares)
        return squares[:, None] / F32(x.shape[-1])

    def along_rows(self, name: str, x: Any, y: Any = None) -> Any:
        if name == "mean":
            return (
                self.total(x, F32(1 / x.shape[-1]))
                if self.habits.fused
                else self.total(x) / F32(x.shape[-1])
            )
        if name == "var":
            return self.variance(x)
        if name == "matmul":
            return self.total(x[:, None, :], self.inputs[3].T)[..., 0]
        if name == "einsum":
            return self.total(x, y)
        if name == "prod" and self.habits.order == "backward":
            x = x[:, ::-1]
        if name == "cumsum" and self.habits.order == "pairwise":
            x = x.copy()
            for reach in 2 ** np.arange(x.shape[-1].bit_length()):
                x[:, reach:] = x[:, reach:] + x[:, :-reach]
            return x
        return super().along_rows(name, x, y)
