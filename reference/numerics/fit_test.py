"""The header and the spec hold exactly the constants that fit.py derives."""

import re
from pathlib import Path

import pytest

from reference.numerics import fit

NUMBER = r"-?0x[0-9a-f.]+p[-+]\d+"


@pytest.mark.parametrize(
    ("dtype", "constants"),
    [(form.name, fit.constants(form)) for form in fit.FORMATS]
    + [("f32", fit.exponential_constants())],
    ids=["f32", "f64", "exponentials"],
)
def test_constants_are_the_fitted_ones(dtype, constants):
    header = Path("reference/numerics/coefficients.h").read_text()
    spec = "".join(page.read_text() for page in Path("docs/spec").glob("*.md"))
    for name, values in constants.items():
        expected = [fit.literal(value) for value in values]
        in_header = re.search(rf"karat_{name.lower()}_{dtype}_terms\[\] =([^;]*);", header)
        in_spec = re.search(rf"{dtype} {name}((?:\s+{NUMBER})+)", spec)
        assert re.findall(NUMBER, in_header[1]) == expected
        assert in_spec[1].split() == expected
