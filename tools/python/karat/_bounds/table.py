"""The elementwise steps that both NumPy and PyTorch formulas have, by NumPy's names."""

from collections.abc import Callable
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds import elementwise
from karat._bounds.bounded import Bounded
from karat._bounds.branches import BRANCHES
from karat._bounds.functions import FUNCTIONS

ELEMENTWISE: dict[str, Callable[..., Bounded]] = {
    "absolute": elementwise.absolute,
    "add": elementwise.add,
    "conjugate": lambda x: x,
    "divide": elementwise.divide,
    "fabs": elementwise.absolute,
    "float_power": FUNCTIONS["power"],
    "multiply": elementwise.multiply,
    "negative": elementwise.negative,
    "positive": lambda x: x,
    "reciprocal": elementwise.reciprocal,
    "square": elementwise.square,
    "subtract": elementwise.subtract,
    **BRANCHES,
    **FUNCTIONS,
}

# On truth values, these are the logical ones.
BITWISE = {
    "bitwise_and": "logical_and",
    "bitwise_or": "logical_or",
    "bitwise_xor": "logical_xor",
    "bitwise_not": "logical_not",
    "invert": "logical_not",
}


def as_integers(x: Bounded, kind: np.dtype[Any]) -> Bounded | Array:
    """Integers or truth values become a plain array, unless some of them are in doubt."""
    x = x.sharp
    doubt = np.floor(x.worst)
    if not doubt.any():
        return x.value.astype(kind)
    return Bounded(x.value, (np.minimum(doubt, 1) if kind == np.bool_ else doubt,))
