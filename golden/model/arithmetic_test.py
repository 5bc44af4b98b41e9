"""Holds the emulated fma and the bf16 rounding to exact rational arithmetic."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

from golden.casefile import Tensor
from golden.model.arithmetic import fma, round_to_bits, widen

# Bits of precision, and the exponents of the smallest subnormal and of overflow.
FORMATS = {"bf16": (8, -133, 128), "float32": (24, -149, 128), "float64": (53, -1074, 1024)}
COUNT = 5000

both_types = pytest.mark.parametrize("dtype", [np.float32, np.float64])


@pytest.fixture(autouse=True)
def ignore_float_flags():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def nearest(exact, name):
    """A non-zero Fraction rounded to nearest even in a format, as a Python float."""
    precision, smallest, overflow = FORMATS[name]
    # The denominator is a power of two, so this is the floor of the logarithm.
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    unit = Fraction(2) ** max(exponent - precision + 1, smallest)
    magnitude = round(abs(exact) / unit) * unit
    value = math.inf if magnitude >= 2**overflow else float(magnitude)
    return value if exact > 0 else -value


def exact_fma(a, b, c, name):
    if not (math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    # When the sum is zero the product is exact, and Python's floats give the zero its sign.
    return nearest(exact, name) if exact else a * b + c


def spelled(values):
    """Text that tells the zeros apart, and no NaN from another."""
    return [float(value).hex() for value in values]


def check_fma(a, b, c):
    triples = zip(a.tolist(), b.tolist(), c.tolist(), strict=True)
    expected = [exact_fma(*triple, a.dtype.name) for triple in triples]
    actual = fma(a, b, c)
    assert actual.dtype == a.dtype
    assert spelled(actual) == spelled(expected)
    return actual


def scattered(rng, dtype, reach):
    return np.ldexp(rng.normal(size=COUNT), rng.integers(-reach, reach + 1, COUNT)).astype(dtype)


def test_f32_fma_on_arbitrary_bits(rng):
    check_fma(*rng.integers(0, 2**32, (3, COUNT), np.uint32).view(np.float32))


def test_f32_fma_on_special_values():
    info = np.finfo(np.float32)
    values = [0, info.smallest_subnormal, info.tiny, 2.0**-75, 0.5, 1, 1.5, 2, 2.0**103, info.max]
    values += [np.inf, np.nan]
    values += [-value for value in values]
    check_fma(*np.array(list(itertools.product(values, repeat=3)), np.float32).T)


@pytest.mark.parametrize(
    ("dtype", "reach"),
    [(np.float32, 2), (np.float32, 30), *((np.float64, n) for n in (2, 60, 380))],
)
def test_fma_on_scattered_values(rng, dtype, reach):
    check_fma(*(scattered(rng, dtype, reach) for _ in range(3)))


@both_types
def test_fma_keeps_what_cancellation_leaves(rng, dtype):
    a, b = scattered(rng, dtype, 70), scattered(rng, dtype, 70)
    check_fma(a, b, -(a * b))
    check_fma(a, b, np.nextafter(-(a * b), dtype(0)))


@both_types
def test_fma_signs_its_zeros(dtype):
    check_fma(*np.array(list(itertools.product([0.0, -0.0, 1, -1], repeat=3)), dtype).T)


@both_types
def test_fma_lets_a_tiny_addend_break_a_tie(rng, dtype):
    # Three times one of these odd numbers has one bit too many, and so is a tie.
    precision = FORMATS[np.dtype(dtype).name][0]
    a = (rng.integers(2**precision // 3 + 1, 2**precision // 2, COUNT) | 1).astype(dtype)
    b = rng.choice([-3, 3], COUNT).astype(dtype)
    c = rng.choice([-(2.0**-100), 2.0**-100], COUNT).astype(dtype)
    twice_rounded = (a.astype(np.float64) * b + c).astype(dtype)
    assert np.mean(check_fma(a, b, c) != twice_rounded) > 0.4


@pytest.mark.parametrize(
    ("dtype", "unit"),
    [(np.float32, 0), (np.float32, -149), (np.float32, 104), (np.float64, 0), (np.float64, -200)],
)
def test_fma_sees_a_product_just_short_of_a_tie(rng, dtype, unit):
    # c has an ULP of 2^unit, and a·b = ±(1 - δ²)·2^(unit - 1). In f32 the units include that of
    # the subnormals, and that of the largest number, from which a tie would overflow.
    precision = FORMATS[np.dtype(dtype).name][0]
    delta = rng.integers(1, 8, COUNT) * 2.0 ** (1 - precision)
    a = np.ldexp(1 + delta, unit // 2).astype(dtype)
    b = np.ldexp((1 - delta) * rng.choice([-1, 1], COUNT), unit - 1 - unit // 2).astype(dtype)
    steps = 2 ** (precision - (unit == -149)) - rng.integers(1, 100, COUNT)
    c = np.ldexp(steps.astype(np.float64), unit).astype(dtype)
    twice_rounded = (a.astype(np.float64) * b + c).astype(dtype)
    assert np.mean(check_fma(a, b, c) != twice_rounded) > 0.4


@both_types
def test_fma_takes_scalars(rng, dtype):
    a = scattered(rng, dtype, 2)
    expected = check_fma(a, np.full_like(a, 0.75), np.ones_like(a))
    assert spelled(fma(a, 0.75, 1)) == spelled(expected)


@pytest.mark.parametrize("lower", [0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF])
def test_bf16_rounding_around_every_number(lower):
    values = (np.arange(2**16, dtype=np.uint32) << 16 | lower).view(np.float32)
    expected = [
        nearest(Fraction(value), "bf16") if value and math.isfinite(value) else value
        for value in values.tolist()
    ]
    assert spelled(widen(Tensor("bf16", round_to_bits(values, "bf16")))) == spelled(expected)
