"""karat.assert_close on NumPy's arrays: what the bound admits, and what a finding says."""

import numpy as np
import pytest

import karat

F32, BF16 = np.float32, karat.dtype("bf16")


def normal(*shape, kind=F32, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(kind)


def finding(*arguments, **params):
    with pytest.raises(AssertionError) as failure:
        karat.assert_close(*arguments, **params)
    return str(failure.value)


def layer_norm(x, epsilon=1e-5):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + epsilon)


def test_a_finding_has_the_elements_the_bound_and_the_rule():
    x = normal(4, 100)
    got = layer_norm(x)
    got[:, 96:] = 0
    lines = finding(got, layer_norm, x).splitlines()
    assert lines[:3] == [
        "FAIL  layer_norm(f32[4,100])",
        "  16 of 400 elements of output differ",
        "  all of them are at indices 96 to 99 of the 100 along axis 1",
    ]
    assert (
        lines[3]
        == f"  output[0,96]   expected {layer_norm(x.astype(float)).astype(F32)[0, 96]:.9g}   got 0"
    )
    assert "and the bound" in lines[4]
    assert lines[-1].startswith("  rule    USER-2")


@pytest.mark.parametrize(
    "kernel",
    [
        lambda x: layer_norm(x, 1e-6),
        lambda x: layer_norm(x) * F32(np.sqrt(767 / 768)),
        lambda x: (x - x.mean(-1, keepdims=True)) / (x.std(-1, keepdims=True) + F32(1e-5)),
        lambda x: layer_norm(x.astype(np.float16).astype(F32)),
    ],
)
def test_it_fails_what_allclose_passes(kernel):
    x = normal(8, 768) / 8
    karat.assert_close(layer_norm(x), layer_norm, x)
    assert np.allclose(kernel(x), layer_norm(x), rtol=1e-3, atol=1e-3)
    assert "differ" in finding(kernel(x), layer_norm, x)


def test_parameters_go_by_position_or_by_name():
    x = normal(3, 9)
    karat.assert_close(layer_norm(x, 0.5), layer_norm, x, 0.5)
    karat.assert_close(layer_norm(x, 0.5), layer_norm, epsilon=0.5, x=x)
    assert "differ" in finding(layer_norm(x), layer_norm, x, epsilon=0.5)
    with pytest.raises(karat.FormulaError, match="cannot take these arguments"):
        karat.assert_close(x, layer_norm, x, eps=1)


@pytest.mark.parametrize("beta", [0.999, F32(0.999)])
def test_a_parameter_may_be_rounded_before_it_is_used(beta):
    x = normal(50)
    karat.assert_close(F32(1 - beta) * x, lambda x, beta: (1 - beta) * x, x, beta=0.999)
    assert "differ" in finding(F32(1.0002e-3) * x, lambda x, beta: (1 - beta) * x, x, beta=0.999)


def test_a_close_comparison_admits_both_branches_and_a_clear_one_does_not():
    def formula(x, y):
        return np.where(x * y / 3 > 1, 5.0, 7.0)

    x, y = np.array([3, 3, 1, 9], F32), np.array([1, 1, 1, 1], F32)
    karat.assert_close(np.array([5, 7, 7, 5], F32), formula, x, y)
    for wrong in ([5, 7, 5, 5], [5, 7, 7, 7], [6, 7, 7, 5], [9, 7, 7, 5]):
        assert "1 of 4" in finding(np.array(wrong, F32), formula, x, y)
    # Inputs are exact, and so are their ties.
    assert "differ" in finding(x, lambda x, y: np.where(x > y, x, 0), x, y)


def test_a_near_tie_admits_either_index():
    x = np.array([[1, 3, 2], [3, 1, 3], [1, 9, 2]], F32) / 7
    formula = lambda x: (x * 0.3).argmax(-1)  # noqa: E731
    for right in ([1, 0, 1], [1, 2, 1]):
        karat.assert_close(np.array(right), formula, x)
    assert "differ" in finding(np.array([1, 0, 2]), formula, x)
    assert "differ" in finding(np.array([1, 2, 1]), lambda x: x.argmax(-1), x)


def test_rounded_admits_one_more_rounding_and_no_other_fault():
    def marked(x, w):
        return karat.rounded(x * 1.1) * w

    x, w = normal(2000, kind=BF16), normal(2000, kind=BF16, seed=1)
    wide = x.astype(F32) * F32(1.1)
    once, twice = (each * w.astype(F32) for each in (wide, wide.astype(BF16).astype(F32)))
    for right in (once, twice):
        karat.assert_close(right.astype(BF16), marked, x, w)
    assert "karat.rounded" in finding(twice.astype(BF16), lambda x, w: x * 1.1 * w, x, w)
    cut_off = (once.view(np.uint32) >> 16).astype(np.uint16).view(BF16)
    assert "differ" in finding(cut_off, marked, x, w)
    assert karat.rounded(x) is x


@pytest.mark.parametrize("keys", [7, 300, 2000])
def test_weights_may_be_rounded_under_a_running_maximum(keys):
    def attention(s, v):
        p = np.exp(s - s.max(-1, keepdims=True))
        return karat.rounded(p) @ v / p.sum(-1, keepdims=True)

    s, v = normal(16, keys, kind=BF16), normal(keys, 64, kind=BF16, seed=1)
    p = np.exp(s.astype(F32) - F32(0.7))
    got = p.astype(BF16).astype(F32) @ v.astype(F32) / p.sum(-1, keepdims=True)
    karat.assert_close(got.astype(BF16), attention, s, v)
    assert "FAIL" in finding((got * 1.03).astype(BF16), attention, s, v)


def test_the_whole_output_shows_what_each_element_hides():
    a, b = normal(32, 4096), normal(4096, 32, seed=1)
    karat.assert_close(a @ b, np.matmul, a, b)
    text = finding(a @ b + F32(0.05), np.matmul, a, b)
    assert "the outputs are too high by 0.05 on the whole" in text
    assert "USER-3" in text
    assert "differ" not in text


def test_narrow_arithmetic_fails_until_it_is_declared():
    a, b = normal(16, 64), normal(64, 16, seed=1)
    tf32 = [each.astype(np.float16).astype(F32) for each in (a, b)]
    assert "declare operand_bits=11" in finding(tf32[0] @ tf32[1], np.matmul, a, b)
    karat.assert_close(tf32[0] @ tf32[1], np.matmul, a, b, operand_bits=11)
    x, flushed = np.array([1, 2, 1e-39], F32), np.array([3, 6, 0], F32)
    assert "flushes_subnormals=True" in finding(flushed, lambda x: x * 3, x)
    karat.assert_close(flushed, lambda x: x * 3, x, flushes_subnormals=True)


def test_a_mask_of_the_lowest_number_is_judged_and_an_overflow_is_not():
    def masked(s, hidden):
        s = s + hidden * np.finfo(F32).min
        p = np.exp(s - s.max(-1, keepdims=True))
        return p / p.sum(-1, keepdims=True)

    s, hidden = normal(4, 9), (np.arange(9) > 5).astype(F32)
    karat.assert_close(masked(s, hidden), masked, s, hidden)
    assert "differ" in finding(masked(s, 0 * hidden), masked, s, hidden)
    x = np.array([np.finfo(F32).max, 1, 1], F32)
    karat.assert_close(np.array([np.nan, 1, 1], F32), lambda x: np.tanh(x * 1.00001 * 0) + 1, x)


def test_whole_numbers_have_no_error():
    x = np.random.default_rng(0).integers(-3, 4, 100_000).astype(F32)
    karat.assert_close(x.sum(), np.sum, x)
    assert "the bound 0" in finding(x.sum() + 1, np.sum, x)


def test_a_nan_is_handed_on():
    x = np.array([1, np.nan, -1, np.inf], F32)
    karat.assert_close(np.maximum(x, 0), lambda x: np.maximum(x, 0), x)
    assert "output[1]" in finding(np.fmax(x, 0), lambda x: np.maximum(x, 0), x)
    assert "output[0]" in finding(x * np.nan, lambda x: x * 2, x)


@pytest.mark.parametrize("large", [1e8, 1e30])
def test_a_bound_that_is_too_wide_is_no_pass(large):
    x = normal(100)
    for got in (x, 0 * x):
        assert "too wide" in finding(got, lambda x: (x + large) - large, x)


def test_shapes_and_the_number_of_results_are_judged():
    x = normal(3, 4)
    assert "expected [3]   got f32[3, 1]" in finding(x.sum(1, keepdims=True), lambda x: x.sum(1), x)
    assert "2 results, and there are 1" in finding(x, lambda x: (x, -x), x)
    assert "output_1[0,0]" in finding((x, x), lambda x: (x, -x), x)


def test_trouble_with_the_formula_is_no_finding():
    x = normal(3, 4)
    with pytest.raises(karat.FormulaError, match=r"raised ValueError at assert_close_test.py:\d+"):
        karat.assert_close(x, lambda x: x @ x, x)
    with pytest.raises(karat.FormulaError, match="NoneType"):
        karat.assert_close(x, lambda x: None, x)
    for inputs in ([], [[x, x]]):
        with pytest.raises(karat.FormulaError, match="argument of its own"):
            karat.assert_close(x, lambda *_: x, *inputs)
    with pytest.raises(TypeError, match="float64"):
        karat.assert_close(x.astype(float), lambda x: x, x)


class Foreign:
    """Like JAX's arrays, it has only DLPack."""

    def __init__(self, array):
        self.__dlpack__ = karat.dlpack(array).__dlpack__

    def __dlpack_device__(self):
        return (1, 0)


def test_any_dlpack_tensor():
    x = normal(5, kind=BF16)
    karat.assert_close(Foreign(x + x), lambda x: 2 * x, Foreign(x))
    assert "differ" in finding(Foreign(x), lambda x: 2 * x, Foreign(x))
