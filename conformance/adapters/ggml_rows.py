"""ggml's norms, softmax and activations."""

from typing import TYPE_CHECKING, Any

import karat

if TYPE_CHECKING:
    from conformance.adapters.ggml_library import Graph
else:
    from ggml_library import Graph

# Each function by itself, and as the gate of another tensor.
_FUNCTIONS = {
    "gelu": ("gelu_erf", "geglu_erf_split"),
    "gelu_tanh": ("gelu", "geglu_split"),
    "silu": ("silu", "swiglu_split"),
}


def _rows(graph: Graph, array: Any) -> Any:
    """As a matrix, since a tensor has at most four dimensions."""
    width = array.shape[-1] if array.ndim else 1
    return graph.tensor(array.reshape(-1 if width else 1, width))


def _norm(op: str, input: Any, weight: Any, bias: Any, epsilon: float, threads: int) -> Any:
    with Graph(6 * input.nbytes + 8 * input.shape[-1]) as graph:
        rows = graph.node(op, _rows(graph, input), epsilon)
        for step, vector in (("mul", weight), ("add", bias)):
            if vector is not None:
                rows = graph.node(step, rows, graph.tensor(vector))
        return graph.compute(rows, input.shape, input.dtype, threads)


@karat.kernel(types="f32")
def rms_norm(input: Any, weight: Any = None, *, epsilon: float, threads: int) -> Any:
    return _norm("rms_norm", input, weight, None, epsilon, threads)


@karat.kernel(types="f32")
def layer_norm(
    input: Any, weight: Any = None, bias: Any = None, *, epsilon: float, threads: int
) -> Any:
    return _norm("norm", input, weight, bias, epsilon, threads)


@karat.kernel(types="f32")
def softmax(input: Any, scale: float, threads: int) -> Any:
    # Each thread has a row of work space.
    with Graph(2 * input.nbytes + 4 * input.shape[-1] * (threads or 1)) as graph:
        rows = graph.node("soft_max_ext", _rows(graph, input), None, scale, 0.0)
        return graph.compute(rows, input.shape, input.dtype, threads)


@karat.kernel(types="f32 f16")
def activation(input: Any, up: Any = None, *, function: str, threads: int) -> Any:
    alone, gated = _FUNCTIONS[function]
    with Graph(3 * input.nbytes) as graph:
        if up is None:
            rows = graph.node(alone, _rows(graph, input))
        else:
            rows = graph.node(gated, _rows(graph, input), _rows(graph, up))
        return graph.compute(rows, input.shape, input.dtype, threads)
