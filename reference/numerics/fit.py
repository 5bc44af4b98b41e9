"""Prints the constants of the printed functions, as `coefficients.h` and the spec hold them.

Each polynomial but TAIL interpolates its function at Chebyshev nodes, which is within a few percent
of the minimax error, and is then rounded to the type. Coefficients are listed highest degree first.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from mpmath import mp, mpf

mp.prec = 300


@dataclass(frozen=True)
class Format:
    """A floating-point type, and how many terms each polynomial needs in it."""

    name: str
    bits: int
    log_terms: int
    sin_terms: int
    cos_terms: int


FORMATS = (Format("f32", 24, 10, 4, 3), Format("f64", 53, 22, 7, 6))


def rounded(value: mpf, bits: int) -> float:
    """The nearest number with that many significant bits."""
    with mp.workprec(bits):
        return float(+value)


def split(value: mpf, widths: list[int]) -> list[float]:
    """Parts that add up to the value, each rounding what the ones before it left."""
    parts = []
    for bits in widths:
        parts.append(rounded(value, bits))
        value -= parts[-1]
    return parts


def fit(function: Callable[[mpf], mpf], span: list[mpf], terms: int, bits: int) -> list[float]:
    """The rounded coefficients of the interpolating polynomial."""
    return [rounded(c, bits) for c in mp.chebyfit(function, span, terms, asc=False)]


def log_tail(f: mpf) -> mpf:
    """P in log(1 + f) = f + f^2 P(f)."""
    return (mp.log1p(f) - f) / f**2


def sin_tail(z: mpf) -> mpf:
    """S in sin(r) = r + r z S(z), with z = r^2."""
    return (mp.sinc(mp.sqrt(z)) - 1) / z


def cos_tail(z: mpf) -> mpf:
    """C in cos(r) = 1 - z / 2 + z^2 C(z), with z = r^2."""
    return (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2


def constants(form: Format) -> dict[str, list[float]]:
    """Every constant of one type, by its name in the spec."""
    bits = form.bits
    mantissas = [mp.sqrt(0.5) - 1, mp.sqrt(2) - 1]
    squares = [mpf(0), (mp.pi / 4) ** 2]
    return {
        # Five spare bits keep the product with an exponent down to -24 exact.
        "LN2": split(mp.ln2, [bits - 5, bits]),
        "LOG": fit(log_tail, mantissas, form.log_terms, bits),
        "TWO_OVER_PI": split(2 / mp.pi, [bits]),
        # Two spare bits keep the product of the middle part with a quadrant exact.
        "HALF_PI": split(mp.pi / 2, [bits, bits - 2, bits]),
        "SIN": fit(sin_tail, squares, form.sin_terms, bits),
        "COS": fit(cos_tail, squares, form.cos_terms, bits),
    }


def normal_tail(terms: int) -> list[float]:
    """T in Phi(-a) = 2^(a T(a) - 1) on [0, 6], by weighted least squares at Chebyshev nodes.

    A weight of Phi itself would give the least absolute error. A lower power keeps a digit or two
    of the smallest values as well.
    """
    nodes = [3 + 3 * mp.cospi((i + mpf(0.5)) / 64) for i in range(64)]
    weights = {a: mp.ncdf(-a) ** 0.75 for a in nodes}
    powers = mp.matrix([[weights[a] * a ** (terms - j) for j in range(terms)] for a in nodes])
    wanted = mp.matrix([weights[a] * (mp.log(mp.ncdf(-a), 2) + 1) for a in nodes])
    return [rounded(c, 24) for c in mp.qr_solve(powers, wanted)[0]]


def exponential_constants() -> dict[str, list[float]]:
    """Those of softmax, the activations and attention, which are all in f32."""
    slope = 2 * mp.sqrt(2 / mp.pi) / mp.ln2
    return {
        "LOG2E": [rounded(1 / mp.ln2, 24)],
        "EXP2": fit(lambda f: mp.expm1(f * mp.ln2) / f, [mpf(-0.5), mpf(0.5)], 6, 24),
        "TAIL": normal_tail(8),
        "CUBIC": [rounded(slope * mpf("0.044715"), 24), rounded(slope, 24)],
    }


def literal(value: float) -> str:
    """A hexadecimal literal without trailing zeros."""
    return re.sub(r"\.?0*p", "p", value.hex())


if __name__ == "__main__":
    for each in FORMATS:
        for name, values in constants(each).items():
            print(each.name, name, *map(literal, values))
    for name, values in exponential_constants().items():
        print("f32", name, *map(literal, values))
