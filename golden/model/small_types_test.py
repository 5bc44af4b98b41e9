"""Holds the small types to ml_dtypes, and their rounding to exact rational arithmetic too."""

from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from golden.casefile import Result, Tensor
from golden.model import canonical
from golden.model.small_types import FP8, decode, encode

THEIRS = {
    "f8_e4m3": ml_dtypes.float8_e4m3fn,
    "f8_e5m2": ml_dtypes.float8_e5m2,
    "f8_e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "f8_e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "f8_e8m0": ml_dtypes.float8_e8m0fnu,
    "e2m1": ml_dtypes.float4_e2m1fn,
}

rounded_types = pytest.mark.parametrize("dtype", [*FP8, "e2m1"])


@pytest.fixture(autouse=True)
def ignore_float_flags():
    with np.errstate(all="ignore"):
        yield


def all_codes(dtype):
    return np.arange(16 if dtype == "e2m1" else 256, dtype=np.uint8)


def their_values(dtype):
    return all_codes(dtype).view(THEIRS[dtype]).astype(np.float32)


def assert_same(ours, theirs):
    """Bit for bit, except that all NaNs are alike."""
    assert ours.dtype == theirs.dtype == np.float32
    ours, theirs = (np.where(np.isnan(x), np.nan, x).view(np.uint32) for x in (ours, theirs))
    np.testing.assert_array_equal(ours, theirs)


def hard_values(dtype):
    """Every number and midpoint, on into overflow, with their neighbours and in both signs."""
    values = their_values(dtype)
    numbers = np.unique(np.abs(values[np.isfinite(values)]))
    numbers = np.union1d(numbers, 2 * numbers)
    points = np.concatenate([numbers, (numbers[:-1] + numbers[1:]) / 2, np.float32([np.inf])])
    points = np.concatenate([np.nextafter(points, 0), points, np.nextafter(points, np.inf)])
    return np.concatenate([points, -points])


def saturated(value, dtype):
    """QUANT-2 and QUANT-3 with saturate, on a Python float that is not a NaN."""
    info = ml_dtypes.finfo(THEIRS[dtype])
    exact = Fraction(min(abs(value), 2.0**128))
    # The denominator is a power of two, so this is the floor of the logarithm.
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    magnitude = min(float(round(exact / unit) * unit), float(info.max))
    return 0.0 if magnitude == 0 and dtype.endswith("fnuz") else np.copysign(magnitude, value)


@pytest.mark.parametrize("dtype", THEIRS)
def test_every_code_decodes_as_in_ml_dtypes(dtype):
    assert_same(decode(all_codes(dtype), dtype), their_values(dtype))


@rounded_types
def test_rounding_is_that_of_ml_dtypes(dtype):
    every_bf16 = (np.arange(2**16, dtype=np.uint32) << 16).view(np.float32)
    values = np.concatenate([hard_values(dtype), every_bf16[~np.isnan(every_bf16)]])
    codes = encode(values, dtype, saturate=False)
    assert codes.dtype == np.uint8
    assert_same(decode(codes, dtype), values.astype(THEIRS[dtype]).astype(np.float32))


@rounded_types
def test_saturating_rounding_is_exact(dtype):
    values = hard_values(dtype)
    expected = np.float32([saturated(value, dtype) for value in values.tolist()])
    assert_same(decode(encode(values, dtype, saturate=True), dtype), expected)


@rounded_types
@pytest.mark.parametrize("saturate", [False, True])
def test_every_nan_gives_a_nan_or_six(dtype, saturate):
    nans = np.uint32([0x7F800001, 0x7FC00000, 0xFF800001, 0xFFFFFFFF]).view(np.float32)
    expected = np.full(4, 6 if dtype == "e2m1" else np.nan, np.float32)
    assert_same(decode(encode(nans, dtype, saturate=saturate), dtype), expected)


@rounded_types
@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (2, 3)])
def test_the_shape_is_kept(dtype, shape):
    ones = np.ones(shape, np.float32)
    assert_same(decode(encode(ones, dtype, saturate=True), dtype), ones)


@pytest.mark.parametrize("dtype", [*FP8, "f8_e8m0"])
def test_only_computed_nans_are_made_canonical(dtype):
    codes = all_codes(dtype)
    result = Result({"output": Tensor(dtype, codes)})
    nan = {"f8_e4m3": 0x7F, "f8_e5m2": 0x7E, "f8_e8m0": 0xFF}.get(dtype, 0x80)
    expected = Tensor(dtype, np.where(np.isnan(their_values(dtype)), nan, codes))
    assert canonical("cast", result).outputs == {"output": expected}
    assert canonical("slice", result) == result
