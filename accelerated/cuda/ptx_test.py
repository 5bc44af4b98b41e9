"""What nvcc made of the kernels. This shows what is compiled, and runs nothing."""

import re
from pathlib import Path

import pytest

PTX = "".join(path.read_text() for path in Path("accelerated/cuda").glob("*.ptx"))
# Each kernel is there twice: for sm_75, and for sm_80 and later.
KERNELS = re.findall(r"\.entry (\w+)\((.*?)(?=\.entry|\Z)", PTX, re.S)


def kernels(pattern, count):
    """Those whose mangled names match."""
    chosen = [body for name, body in KERNELS if re.search(pattern, name)]
    assert len(chosen) == 2 * count
    return chosen


def widths(body, verb):
    """The bytes of each load or store of global memory."""
    found = re.findall(rf"\b{verb}\.global(?:\.nc|\.wb)?(?:\.v(\d))?\.[bfsu](\d+)", body)
    return [int(lanes or 1) * int(bits) // 8 for lanes, bits in found]


# Two widths of bits and of integers, and four types of three distributions.
VECTOR_FILLS, SCALAR_FILLS = (rf"fill_chunksIL\w*StoresE{number}E" for number in (0, 1))
CHANNEL_VECTORS = r"pool_(windows|small)\w*Li[48]E"


@pytest.mark.parametrize(
    ("pattern", "count"),
    [(VECTOR_FILLS, 16), ("philox_blocksILi4E", 1), ("gather_chunks", 5), (CHANNEL_VECTORS, 27)],
)
def test_16_byte_stores_where_they_are_promised(pattern, count):
    assert all(16 in widths(body, "st") for body in kernels(pattern, count))


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        (r"gather_chunks\w*Pack", 1),
        ("AlignedPairs", 1),
        ("pool_halvingILi2E", 9),
        (CHANNEL_VECTORS, 27),
    ],
)
def test_16_byte_loads_where_they_are_promised(pattern, count):
    assert all(set(widths(body, "ld")) == {16} for body in kernels(pattern, count))


def test_kernels_for_any_alignment_access_single_elements():
    assert all(max(widths(body, "st")) == 8 for body in kernels(SCALAR_FILLS, 16))
    for body in kernels(SCALAR_FILLS + r"\w*F32", 3):
        assert widths(body, "st").count(8) == 2  # The halves of output_counter.
    for body in kernels(r"pool_(windows|small)\w*Li1E", 27):
        assert set(widths(body, "ld")) == {4 if "ld.global.f32" in body else 2}


def test_every_kernel_says_which_lines_it_comes_from():
    assert all(re.search(r"^\s*\.loc\s", body, re.M) for _, body in KERNELS)


def test_half_is_native():
    for body in kernels(r"put_tilesI7__half2", 2):
        assert {"add.rn.f16x2", "mul.rn.f16x2"} <= set(re.findall(r"[\w.]+", body))
        assert not re.search(r"(add|mul)\.rn\.f32", body)


def test_bf16_is_rounded_by_the_instruction_where_there_is_one():
    bodies = kernels(r"norm_rows\w*BF16", 4)
    assert sum("cvt.rn.bf16x2.f32" in body for body in bodies) == 4


def test_integer_products_take_four_bytes_at_once():
    assert all("dp4a.s32.s32" in body for body in kernels("ByteSum|ByteBlock", 7))


def test_arithmetic_is_rounded():
    operations = set(re.findall(r"\b(?:add|sub|mul|mad|fma|div|sqrt)\.[a-z.]*f\d\d\w*", PTX))
    assert {"div.rn.f32", "sqrt.rn.f32", "sqrt.rn.f64", "add.rn.f16"} <= operations
    # Without a rounding mode of its own, the assembler may still fuse an instruction.
    assert all(re.fullmatch(r"\w+\.rn\.f\w+", each) for each in operations)
    assert ".ftz" not in PTX
    assert ".approx" not in PTX


def test_only_what_the_spec_fuses_is_fused():
    fusing = {name for name, body in KERNELS if re.search(r"\b(fma|mad)\.rn", body)}
    specified = (
        "Normal|Fused|norm|softmax|activation|rope|attention|quantized_matmul|directly(?!.*I8)"
    )
    assert fusing == {name for name, _ in KERNELS if re.search(specified, name)}


def test_no_kernel_divides_integers_or_keeps_arrays_in_memory():
    assert len(KERNELS) == PTX.count(".entry")
    assert not re.search(r"\b(div|rem)\.[su]\d|\.local\b", PTX)
