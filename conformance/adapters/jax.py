"""The functions of jax.nn as a port, compiled by XLA for the CPU."""

import itertools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import karat

DEVICE = f"CPU, JAX {jax.__version__}"

jax.config.update("jax_platforms", "cpu")

_CALLS_BETWEEN_CLEARINGS = 4000
_calls = itertools.count(1)


def _compiled(*static: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """As jax.jit, with results in NumPy. Each shape is a program, so old ones are dropped."""

    def wrap(function: Callable[..., Any]) -> Callable[..., Any]:
        jitted = jax.jit(function, static_argnames=static)

        def call(*arguments: Any) -> Any:
            if next(_calls) % _CALLS_BETWEEN_CLEARINGS == 0:
                jax.clear_caches()
            # JAX may keep an array's memory after the call, and Karat's is gone by then.
            copies = (np.array(x) if isinstance(x, np.ndarray) else x for x in arguments)
            return np.asarray(jitted(*copies))

        return call

    return wrap


@_compiled()
def _layer_norm(x: Any, weight: Any, bias: Any, epsilon: Any) -> Any:
    y = jax.nn.standardize(x.astype(jnp.float32), epsilon=epsilon)
    y = y if weight is None else y * weight
    return (y if bias is None else y + bias).astype(x.dtype)


@karat.kernel(flushes_subnormals=True)
def layer_norm(input: Any, weight: Any = None, bias: Any = None, *, epsilon: float) -> Any:
    """standardize has no weight or bias, and computes in its input's type, so it is given f32."""
    return _layer_norm(input, weight, bias, epsilon)


@_compiled("log")
def _softmax(x: Any, scale: Any, log: bool) -> Any:
    scores = x if scale is None else x.astype(jnp.float32) * scale
    return (jax.nn.log_softmax if log else jax.nn.softmax)(scores).astype(x.dtype)


@karat.kernel(flushes_subnormals=True)
def softmax(input: Any, scale: float, log: bool) -> Any:
    """It has no scale, so that is a product in f32 before it."""
    return _softmax(input, None if scale == 1 else scale, log)


@_compiled("function")
def _activation(x: Any, up: Any, function: str) -> Any:
    gate = jax.nn.silu(x) if function == "silu" else jax.nn.gelu(x, function == "gelu_tanh")
    return gate if up is None else gate * up


@karat.kernel(types="f32", flushes_subnormals=True)
@karat.kernel(types="f16", flushes_subnormals=True, function_bits=9)
@karat.kernel(types="bf16", flushes_subnormals=True, function_bits=6)
def activation(input: Any, up: Any = None, *, function: str) -> Any:
    """Each step of the formula is rounded to the input's type."""
    return _activation(input, up, function)


@_compiled("causal", "window")
def _attention(
    q: Any, k: Any, v: Any, bias: Any, lengths: Any, scale: Any, causal: str, window: int
) -> Any:
    queries, keys = q.shape[2], k.shape[2]
    options: dict[str, Any] = {"scale": scale, "key_value_seq_lengths": lengths}
    if causal == "bottom_right" and (lengths is not None or queries != keys):
        ends = keys if lengths is None else lengths[:, None, None, None]
        behind = jnp.arange(queries)[:, None] + (ends - queries) - jnp.arange(keys)
        options["mask"] = (behind >= 0) & (behind < (window or keys))
    elif causal != "none":
        options |= {"is_causal": True, "local_window_size": (window - 1, 0) if window else None}
    inputs = (each.swapaxes(1, 2) for each in (q, k, v))
    return jax.nn.dot_product_attention(*inputs, bias, **options).swapaxes(1, 2)


@karat.kernel(flushes_subnormals=True, integer_bits=32)
def attention(
    q: Any,
    k: Any,
    v: Any,
    mask: Any = None,
    key_lengths: Any = None,
    *,
    scale: float,
    causal: str,
    window: int,
) -> Any:
    """Its log-sum-exp has the type of the keys, and is left out."""
    if v.shape != k.shape:
        raise karat.Unsupported("keys and values have one shape")
    return _attention(q, k, v, mask, key_lengths, scale, causal, window)
