"""The NEON port keeps its lead over the reference in instructions, and the count is right."""

import re
from pathlib import Path

import pytest

from conformance.neon.estimate import EstimateError, estimate, spans


@pytest.fixture(scope="module")
def rows():
    return estimate()


def test_pooling_keeps_its_lead():
    assert min(row.ratio for row in estimate(only="max_pool2d f32")) >= 3


@pytest.mark.long
@pytest.mark.parametrize(
    ("calls", "least"),
    [
        (r"\w+_pool2d .*", 3),
        (r"winograd_.*", 3),
        (r"random_\w+ f32", 1.5),
        (r"sparse_validate .*", 1.5),
        (r"(\w+_norm|softmax|activation|rope|cast|\w*quantize) .*", 3),
        (r"(quantized_)?(matmul|conv2d) .*", 1.5),
        (r"\w*attention .*", 1.5),
    ],
)
def test_the_targets_are_met(rows, calls, least):
    chosen = [row for row in rows if re.fullmatch(calls, f"{row.op} {row.dtype}")]
    assert chosen
    assert [row for row in chosen if row.ratio < least] == []


@pytest.mark.long
def test_the_manual_has_a_row_for_every_workload(rows):
    """The counts themselves vary with the compiler."""
    manual = Path("accelerated/neon/README.md").read_text()
    labels = ("|".join(row.markdown().split("|")[:3]) for row in rows)
    assert [label for label in labels if label not in manual] == []


def test_a_block_counts_each_time_it_runs_between_marks():
    mark = b"Trace 0: 0x70 [0/4000/0/0] karat_mark\n"
    loop = b"Trace 0: 0x80 [0/4100/0/0] kernel\n"
    trace = [
        *(b"IN: kernel\n", b"0x4100: nop\n", b"0x4104: b\n", b"\n", loop),
        *(b"IN: karat_mark\n", b"0x4000: ret\n", mark, loop, loop, loop, mark),
        *(loop, mark, loop, mark),
    ]
    assert list(spans(trace)) == [6, 2]


@pytest.mark.parametrize(
    ("choice", "complaint"), [({"only": "none"}, "no workload"), ({"cpu": "none"}, "status")]
)
def test_a_wrong_choice_is_an_error(choice, complaint):
    with pytest.raises(EstimateError, match=complaint):
        estimate(**choice)
