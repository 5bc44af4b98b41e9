"""No legitimate evaluation of a random formula leaves its bound."""

import numpy as np
import pytest

import karat
from karat._bounds.arithmetic import Arithmetic
from karat._bounds.evaluate import evaluate
from karat._bounds.verdict import judge, reason
from tools.python.tests.random_formulas import (
    ORDERS,
    Habits,
    Kernel,
    Plain,
    draw_formula,
    draw_inputs,
)


def try_formula(seed):
    """Returns whether its bound meant something, and whether it then refused a wrong result."""
    rng = np.random.default_rng(seed)
    name = ("f32", "f32", "f16", "bf16")[seed % 4]
    formula, inputs = draw_formula(rng, 1 + seed % 5), draw_inputs(rng, karat.dtype(name))
    results = evaluate(lambda *x: Plain(*x).whole(formula), "numpy", inputs, {}, Arithmetic(name))
    truth = results.truth(0, karat.dtype(name))
    for number, order in enumerate(ORDERS * 2):
        habits = Habits(order, number >= len(ORDERS), (seed + number) % 2 == 0)
        got = Kernel(habits, *inputs).whole(formula)
        assert got.dtype == np.float32
        verdict = judge(truth, got.astype(truth.kind))
        index = int(np.argmax(verdict.wrong))
        assert not verdict.fails, (
            f"seed {seed}, {habits}, {formula}: got {got.flat[index]}; {reason(truth, index)};"
            f" {verdict.together}"
        )
    matters = not verdict.too_wide and bool(np.any(np.isfinite(got) & (np.abs(got) > 1e-3)))
    return matters, matters and judge(truth, (got * 1.02).astype(truth.kind)).fails


def check(seeds):
    with np.errstate(all="ignore"):
        mattered, refused = np.sum([try_formula(seed) for seed in seeds], axis=0)
    print(f"{len(seeds)} formulas; {mattered} had a bound that mattered, and {refused} saw 2%")
    # An infinite bound would be sound too.
    assert mattered > 0.7 * len(seeds)
    assert refused > 0.95 * mattered


def test_random_formulas():
    check(range(1500))


@pytest.mark.long
def test_many_more_random_formulas():
    check(range(1500, 30000))
