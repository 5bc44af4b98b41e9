"""The cases and reference/api_test.c together reach every line and branch of the reference."""

from conformance.mutation import coverage


def test_nothing_is_missed(tmp_path):
    _, by_both = coverage.measure(tmp_path)
    assert by_both.lines
    assert by_both.branches
    assert by_both.missed() == []
