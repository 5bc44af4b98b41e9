"""What a formula in NumPy gets in place of an array."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from karat._arrays import Array
from karat._bounds.arithmetic import is_float, refusal
from karat._bounds.bounded import Bounded, lift, moved, unknown_where
from karat._bounds.casts import cast
from karat._bounds.table import as_integers

# numpy_functions.py fills these, by name.
UFUNCS: dict[str, Callable[..., Any]] = {}
FUNCTIONS: dict[str, Callable[..., Any]] = {}

_METHODS = """all any argmax argmin argsort clip cumprod cumsum diagonal dot max mean min prod ravel
    repeat round squeeze std sum swapaxes take trace var"""


def state_of(operand: Any) -> Bounded:
    """Of an array of either kind, a number, or a list of those."""
    if isinstance(operand, list | tuple) and has_tracked(operand):
        return moved(lambda *parts: np.stack(parts), *map(state_of, operand))
    return operand.state if isinstance(operand, Tracked) else lift(operand)


def has_tracked(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(has_tracked, value))
    return isinstance(value, Tracked)


def type_of(*operands: Any) -> np.dtype[Any]:
    """The type of a result. It decides only what `x.dtype` says, and whether that is an integer."""
    kinds = [each.dtype for each in operands if isinstance(each, Tracked) and is_float(each.dtype)]
    if kinds:
        return max(kinds, key=lambda kind: kind.itemsize)
    plain = [
        each if isinstance(each, int | float) else np.asarray(getattr(each, "sample", each)).dtype
        for each in operands
    ]
    return np.result_type(*plain)


def wrap(state: Bounded, kind: Any) -> Any:
    """Integers and truth values stay plain arrays, as long as none is in doubt."""
    result = state if is_float(np.dtype(kind)) else as_integers(state, np.dtype(kind))
    if isinstance(result, Bounded):
        return Tracked(result, np.dtype(kind))
    return result.view(Integers) if result.ndim else result[()]


def _plain_index(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(map(_plain_index, index))
    if isinstance(index, Tracked) and is_float(index.dtype):
        raise IndexError("an index must be an integer or a truth value")
    return index.state.value.astype(index.dtype) if isinstance(index, Tracked) else index


def scattered(into: Bounded, index: Any, values: Bounded) -> Bounded:
    """A copy with these elements replaced."""

    def put(old: Array, new: Array) -> Array:
        result = old.copy()
        result[index] = new
        return result

    return moved(put, into, values)


class Tracked(NDArrayOperatorsMixin):
    """Its `state` is replaced when it is written. A view has its base's, as that is then."""

    def __init__(self, state: Bounded, kind: np.dtype[Any]) -> None:
        self._state, self.dtype = state, kind
        self._base: Tracked | None = None
        self._move: Callable[[Array], Array] = np.asarray
        self._seen = state

    @property
    def state(self) -> Bounded:
        if self._base is not None and self._base.state is not self._seen:
            self._seen = self._base.state
            self._state = moved(self._move, self._seen)
        return self._state

    def assign(self, state: Bounded) -> None:
        state = moved(lambda array: np.broadcast_to(array, self.shape), state)
        if self._base is None:
            self._state = state
            return
        whole = self._base.state
        places = self._move(np.arange(whole.value.size).reshape(whole.shape))
        flat = scattered(moved(np.ravel, whole), places, state)
        self._base.assign(moved(lambda array: array.reshape(whole.shape), flat))

    def moved(self, move: Callable[[Array], Any], is_view: bool) -> "Tracked":
        result = Tracked(moved(move, self.state), self.dtype)
        if is_view:
            result._base, result._move, result._seen = self, move, self.state
        return result

    @property
    def sample(self) -> Array:
        return np.zeros((), self.dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._state.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return self._state.value.size

    @property
    def T(self) -> Any:
        return self.transpose()

    @property
    def mT(self) -> Any:
        return self.swapaxes(-1, -2)

    def __len__(self) -> int:
        return len(self._state.value)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        return f"bounded {self.state.value!r}"

    def __getitem__(self, index: Any) -> Any:
        plain = _plain_index(index)
        result = self.moved(lambda array: array[plain], is_view=_is_basic(plain, self.ndim))
        if has_tracked(index):
            return Tracked(unknown_where(result.state, True), self.dtype)
        return result

    def __setitem__(self, index: Any, values: Any) -> None:
        new = state_of(values) if is_float(self.dtype) else cast(state_of(values), self.dtype)
        result = scattered(self.state, _plain_index(index), new)
        if isinstance(index, Tracked) and index.dtype == np.bool_ and index.shape == self.shape:
            self.assign(unknown_where(result, index.state.worst > 0))
        else:
            self.assign(unknown_where(result, has_tracked(index)))

    def astype(self, kind: Any, copy: bool = True) -> Any:
        return wrap(cast(self.state, np.dtype(kind)), kind)

    def copy(self) -> "Tracked":
        return Tracked(self.state, self.dtype)

    def flatten(self) -> "Tracked":
        return self.moved(np.ravel, is_view=False)

    def fill(self, value: Any) -> None:
        self[...] = value

    def reshape(self, *shape: Any, **options: Any) -> Any:
        return self.moved(lambda array: array.reshape(*shape, **options), is_view=True)

    def transpose(self, *axes: Any) -> Any:
        return self.moved(lambda array: array.transpose(*axes), is_view=True)

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS.split():
            return lambda *arguments, **options: FUNCTIONS[name](self, *arguments, **options)
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"'numpy.ndarray' object has no attribute '{name}'")
        raise refusal(f"ndarray.{name}")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        return UFUNCS[method](ufunc, *inputs, **options)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        module = function.__module__
        name = function.__name__ if module != "numpy.linalg" else f"linalg.{function.__name__}"
        if name not in FUNCTIONS:
            raise refusal(f"{module}.{function.__name__}")
        return FUNCTIONS[name](*arguments, **options)

    def __array__(self, *_: Any, **__: Any) -> Array:
        if self.state.constant:
            return self.state.value.copy()
        raise refusal(
            "what is done with a plain NumPy array",
            "a formula cannot hand its values to another library, or store them in an array that"
            " was made outside of it",
        )

    def __float__(self) -> float:
        if self.state.constant:
            return float(self.state.value.item())
        raise refusal("what is done with a Python number", "use NumPy's functions and not `math`")

    def __int__(self) -> int:
        return int(float(self))

    def __bool__(self) -> bool:
        if self.state.constant:
            return bool(self.state.value)
        raise refusal("an `if` that could go either way", "use np.where")


class Integers(np.ndarray):
    """A plain array, until it is turned into real numbers as a position is into an angle."""

    def astype(self, dtype: Any, *arguments: Any, **options: Any) -> Any:
        if is_float(np.dtype(dtype)):
            return Tracked(lift(np.asarray(self)), np.dtype(dtype))
        return super().astype(dtype, *arguments, **options)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        def plain(operands: Any) -> tuple[Any, ...]:
            return tuple(np.asarray(x) if isinstance(x, Integers) else x for x in operands)

        inputs = plain(inputs)
        if "out" in options:
            options["out"] = plain(options["out"])
        if has_tracked([*inputs, *options.get("out", ())]):
            return UFUNCS[method](ufunc, *inputs, **options)
        result = getattr(ufunc, method)(*inputs, **options)
        if not isinstance(result, np.ndarray) or "out" in options:
            return result
        if not is_float(result.dtype):
            return result.view(Integers)
        if method not in ("__call__", "outer"):
            return result
        return UFUNCS[method](ufunc, Tracked(lift(inputs[0]), result.dtype), *inputs[1:], **options)


def _is_basic(index: Any, rank: int) -> bool:
    """Whether NumPy gives a view for it."""
    parts = index if isinstance(index, tuple) else (index,)
    numbers = sum(isinstance(each, int | np.integer) for each in parts)
    others = sum(each is None or each is ... or isinstance(each, slice) for each in parts)
    return numbers + others == len(parts) and (others > 0 or numbers < rank)
