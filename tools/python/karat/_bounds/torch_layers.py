"""PyTorch's operators that are bounded by running them in float64, on values and on errors.

These select and arrange, or are sums with weights that are not negative. A handler gets the
operator and its arguments as they are, and returns what one of torch_functions.py does.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_flatten, tree_unflatten

from karat._arrays import Array
from karat._bounds import branches, sums
from karat._bounds.arithmetic import U, refusal
from karat._bounds.bounded import Bounded, exact, lift, moved, unknown_where, widened
from karat._bounds.elementwise import add
from karat._bounds.grouped_convolution import Grouped
from karat._bounds.torch_tensors import is_tracked, read, tensor_of

aten = torch.ops.aten
Handler = Callable[..., Any]
LAYERS: dict[str, Handler] = {}


def _handles(names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        LAYERS.update(dict.fromkeys(names.split(), handler))
        return handler

    return register


def _on_arrays(operator: Handler, arguments: Sequence[Any], *varied: torch.Tensor) -> Handler:
    """The operator as a function of arrays, which take the places of some of its tensors."""
    leaves, structure = tree_flatten(list(arguments))
    places: list[int] = []
    for tensor in varied:
        places.append(
            next(i for i, leaf in enumerate(leaves) if leaf is tensor and i not in places)
        )
    for i, leaf in enumerate(leaves):
        if i not in places and isinstance(leaf, torch.Tensor) and leaf.is_floating_point():
            leaves[i] = torch.zeros(leaf.shape, dtype=torch.float64)  # Only its shape is used.

    def function(*arrays: Array) -> Any:
        given = list(leaves)
        for place, array in zip(places, arrays, strict=True):
            given[place] = tensor_of(np.asarray(array, np.float64))
        result = operator(*tree_unflatten(given, structure))
        return result.numpy() if isinstance(result, torch.Tensor) else result

    return function


def _indices_in_doubt(arguments: Sequence[Any], *data: torch.Tensor) -> bool:
    return any(
        isinstance(leaf, torch.Tensor)
        and not leaf.is_floating_point()
        and is_tracked(leaf)
        and not any(leaf is each for each in data)
        for leaf in tree_flatten(list(arguments))[0]
    )


def _moved(operator: Handler, arguments: Sequence[Any], *data: torch.Tensor) -> Bounded:
    result = moved(_on_arrays(operator, arguments, *data), *map(read, data))
    return unknown_where(result, _indices_in_doubt(arguments, *data))


@_handles(
    """channel_shuffle clone diag_embed diagonal_backward embedding flip im2col index index_select
    masked_select pixel_shuffle pixel_unshuffle reflection_pad1d reflection_pad2d reflection_pad3d
    repeat replication_pad1d replication_pad2d replication_pad3d roll select_backward
    slice_backward take tril triu upsample_nearest1d upsample_nearest2d upsample_nearest3d
    _upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d"""
)
def _moves_first(operator: Handler, *arguments: Any) -> Bounded:
    return _moved(operator, arguments, arguments[0])


@_handles("cat stack")
def _joins(operator: Handler, tensors: list[torch.Tensor], *rest: Any) -> Bounded:
    return _moved(operator, (tensors, *rest), *tensors)


@_handles("diagonal_scatter select_scatter slice_scatter")
def _moves_two(operator: Handler, *arguments: Any) -> Bounded:
    return _moved(operator, arguments, *arguments[:2])


@_handles("gather")
def _gather(operator: Handler, x: torch.Tensor, dim: int, index: torch.Tensor) -> Bounded:
    result = moved(_on_arrays(operator, (x, dim, index), x), read(x))
    return unknown_where(result, read(index).worst > 0)


@_handles("constant_pad_nd")
def _pad(operator: Handler, x: torch.Tensor, pad: list[int], value: float = 0) -> Bounded:
    padded = _on_arrays(operator, (x, pad), x)
    inside = lift(padded(np.ones(x.shape)) != 0)
    return branches.select(inside, moved(padded, read(x)), lift(value))


def _linear(operator: Handler, arguments: Sequence[Any], x: torch.Tensor, terms: Any) -> Bounded:
    """With no number of terms, they all have the weight 1 and are counted."""
    function = _on_arrays(operator, arguments, x)
    counted = np.maximum(function(np.ones(x.shape)), 1) if terms is None else terms
    result = sums.linear(function, read(x), counted, weighted=terms is not None)
    return unknown_where(result, _indices_in_doubt(arguments, x))


@_handles("index_add index_copy index_put scatter scatter_add _unsafe_index_put")
def _scatters(operator: Any, into: torch.Tensor, *rest: Any) -> Bounded:
    name = operator.name
    is_put = name.endswith("index_put")
    source = rest[1 if is_put else 2]
    if operator.options.keys() & {"reduce", "alpha"}:
        raise refusal(f"torch.{name} with `{min(operator.options)}=`")
    if not isinstance(source, torch.Tensor):
        source = torch.full(rest[1].shape, source, dtype=torch.float64)
        return _moved(aten.scatter.src, (into, *rest[:2], source), into, source)
    if not (name.endswith("add") or (is_put and rest[2:3] == (True,))):
        return _moved(operator, (into, *rest), into, source)
    zeros = torch.zeros(into.shape, dtype=torch.float64)
    return add(read(into), _linear(operator, (zeros, *rest), source, None))


@_handles(
    """col2im embedding_dense_backward max_pool2d_with_indices_backward
    max_pool3d_with_indices_backward adaptive_max_pool2d_backward adaptive_max_pool3d_backward
    reflection_pad1d_backward reflection_pad2d_backward reflection_pad3d_backward
    replication_pad1d_backward replication_pad2d_backward replication_pad3d_backward
    unfold_backward upsample_nearest1d_backward upsample_nearest2d_backward
    upsample_nearest3d_backward"""
)
def _adds_first(operator: Any, *arguments: Any) -> Bounded:
    if operator.name.startswith("embedding") and arguments[4]:
        raise refusal("an embedding with scale_grad_by_freq")
    return _linear(operator, arguments, arguments[0], None)


def _window(operator: Any, kernel: Sequence[int]) -> int:
    return int(math.prod(kernel) ** (1 if len(kernel) > 1 else 3 if "3d" in operator.name else 2))


@_handles("avg_pool2d avg_pool3d")
def _averages(operator: Handler, x: torch.Tensor, kernel: list[int], *rest: Any) -> Bounded:
    return _linear(operator, (x, kernel, *rest), x, _window(operator, kernel))


@_handles("avg_pool2d_backward avg_pool3d_backward")
def _spreads(operator: Handler, *arguments: Any) -> Bounded:
    return _linear(operator, arguments, arguments[0], _window(operator, arguments[2]))


def _shares(longer: Sequence[int], shorter: Sequence[int]) -> int:
    """The most elements that meet one of the other tensor's, where its last axes are resized."""
    pairs = zip(reversed(longer), reversed(shorter), strict=False)
    return math.prod(1 if a == b else -(-a // max(b, 1)) + 1 for a, b in pairs)


@_handles("_adaptive_avg_pool2d _adaptive_avg_pool3d")
def _adaptive(operator: Handler, x: torch.Tensor, size: list[int]) -> Bounded:
    return _linear(operator, (x, size), x, _shares(x.shape, size))


@_handles("_adaptive_avg_pool2d_backward _adaptive_avg_pool3d_backward")
def _adaptive_backward(operator: Handler, gradient: torch.Tensor, x: torch.Tensor) -> Bounded:
    return _linear(operator, (gradient, x), gradient, _shares(gradient.shape, x.shape))


@_handles("upsample_linear1d upsample_bilinear2d upsample_trilinear3d")
def _interpolates(operator: Handler, x: torch.Tensor, size: list[int], *rest: Any) -> Bounded:
    """A coordinate is rounded too, which moves weight to any neighbour."""
    if not all(isinstance(each, bool | float | None) for each in rest) or size is None:
        raise refusal("this form of torch.nn.functional.interpolate")
    axes = len(size)
    result = _linear(operator, (x, size, *rest), x, 2**axes)
    pool = getattr(torch.nn.functional, f"max_pool{axes}d")
    nearby = pool(tensor_of(read(x).size), 3, 1, 1).numpy()
    moves = 8 * U * sum(x.shape[-axes:]) * _on_arrays(operator, (x, size, *rest), x)(nearby)
    return widened(result, moves)


@_handles("upsample_linear1d_backward upsample_bilinear2d_backward upsample_trilinear3d_backward")
def _interpolates_back(operator: Handler, gradient: torch.Tensor, *rest: Any) -> Bounded:
    axes, size = len(rest[0]), rest[1]
    result = _linear(operator, (gradient, *rest), gradient, 2**axes * _shares(gradient.shape, size))
    largest = read(gradient).size.max(tuple(range(-axes, 0)), keepdims=True)
    return widened(
        result, 8 * U * sum(size[-axes:]) * 2**axes * _shares(gradient.shape, size) * largest
    )


@_handles("max_pool2d_with_indices max_pool3d_with_indices adaptive_max_pool2d adaptive_max_pool3d")
def _max_pool(operator: Handler, x: torch.Tensor, *rest: Any) -> Any:
    pool, given = _on_arrays(operator, (x, *rest), x), read(x)
    values, places = (each.numpy() for each in pool(given.value))
    largest = moved(lambda error: pool(error)[0].numpy(), given, fill=lambda _: values)
    in_doubt: Any = False
    if given.sharp.errors:
        # Where another element could win, one that leans towards either end does in its place.
        spread = given.worst.max()
        slope = np.arange(given.value.size).reshape(given.shape)
        for bit in range(int(slope.size).bit_length()):
            lean = np.where(slope >> bit & 1, 1.01, -1.01) * (given.worst if spread < np.inf else 0)
            for side in (1, -1):
                in_doubt = in_doubt | (pool(given.value + side * lean)[1].numpy() != places)
        in_doubt = in_doubt | ~np.isfinite(spread)
    return [largest, (unknown_where(exact(places), in_doubt), torch.int64)]


def _per_channel(x: Bounded, rank: int) -> Bounded:
    return moved(lambda array: array.reshape((-1,) + (1,) * (rank - 2)), x)


def _taps(weight: torch.Tensor, over_first: bool, groups: int) -> int:
    channels = weight.shape[0] // groups if over_first else weight.shape[1]
    return int(channels * math.prod(weight.shape[2:]))


def _grouped(x: torch.Tensor, weight: torch.Tensor, settings: Sequence[Any]) -> Grouped | None:
    stride, padding, dilation, transposed, _, groups = settings
    if transposed or groups == 1:
        return None
    steps = (list(each) * ((x.dim() - 2) // len(each)) for each in (stride, padding, dilation))
    return Grouped(
        tuple(x.shape), tuple(weight.shape), next(steps), next(steps), next(steps), groups
    )


@_handles("convolution")
def _convolution(operator: Handler, x: Any, weight: Any, bias: Any, *rest: Any) -> Bounded:
    grouped = _grouped(x, weight, rest)
    function = (
        grouped.output if grouped else _on_arrays(operator, (x, weight, None, *rest), x, weight)
    )
    result = sums.products(function, [read(x), read(weight)], _taps(weight, rest[3], rest[5]))
    # A kernel may skip the padding, or multiply it by a weight that is not finite.
    if any(rest[1]) and not np.isfinite(read(weight).value).all():
        result = unknown_where(result, True)
    return result if bias is None else add(result, _per_channel(read(bias), x.dim()))


@_handles("convolution_backward")
def _convolution_backward(operator: Handler, gradient: Any, x: Any, weight: Any, *rest: Any) -> Any:
    *settings, wanted = rest
    grouped = _grouped(x, weight, settings[1:])

    def result(index: int, other: torch.Tensor, terms: int) -> Bounded:
        mask = [i == index for i in range(3)]
        arguments = (gradient, x, weight, *settings, mask)
        all_three = _on_arrays(operator, arguments, gradient, other)

        def function(*arrays: Array) -> Any:
            if grouped:
                return (grouped.input_gradient, grouped.weight_gradient)[index](*arrays)
            return all_three(*arrays)[index].numpy()

        factors = [read(gradient), read(other)]
        sum_ = sums.products(function, factors, terms)
        return unknown_where(sum_, not all(np.isfinite(each.value).all() for each in factors))

    places = max(gradient.numel() // gradient.shape[1], x.numel() // x.shape[1])
    over = (0, *range(2, gradient.dim()))
    return [
        result(0, weight, _taps(weight, not settings[4], settings[6])) if wanted[0] else None,
        result(1, x, places) if wanted[1] else None,
        sums.total(read(gradient), over) if wanted[2] else None,
    ]
