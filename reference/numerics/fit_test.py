"""The header and the spec hold exactly the constants that fit.py derives."""

import re
from pathlib import Path

import pytest

from reference.numerics import fit

NUMBER = r"-?0x[0-9a-f.]+p[-+]\d+"


@pytest.mark.parametrize("form", fit.FORMATS, ids=lambda form: form.name)
def test_constants_are_the_fitted_ones(form):
    header = Path("reference/numerics/coefficients.h").read_text()
    spec = Path("docs/spec/random.md").read_text()
    for name, values in fit.constants(form).items():
        expected = [fit.literal(value) for value in values]
        in_header = re.search(rf"karat_{name.lower()}_{form.name}_terms\[\] =([^;]*);", header)
        in_spec = re.search(rf"{form.name} {name}((?:\s+{NUMBER})+)", spec)
        assert re.findall(NUMBER, in_header[1]) == expected
        assert in_spec[1].split() == expected
