"""What nvcc made of the kernels. This shows what is compiled, and runs nothing."""

import re
from pathlib import Path

PTX = Path("accelerated/cuda/random.ptx").read_text()
KERNELS = dict(re.findall(r"\.entry (\w+)\((.*?)\n}", PTX, re.S))
WIDE_STORE = r"st\.global\.(?:v4\.[bfu]32|v2\.[bfu]64)\s"


def kernels_for(alignment):
    chosen = {name: body for name, body in KERNELS.items() if f"fill_chunksILi{alignment}E" in name}
    assert len(chosen) == 7  # Bits, two widths of integers, and four uniforms.
    return chosen.values()


def test_an_aligned_chunk_is_one_16_byte_store():
    for body in kernels_for(16):
        assert len(re.findall(WIDE_STORE, body)) >= 1
        # The others are the ragged tail's, and the two halves of output_counter.
        assert set(re.findall(r"st\.global\.(?!v4|v2\.[bfu]64)(\S+)", body)) <= {
            "u16",
            "b16",
            "u64",
            "b64",
        }


def test_no_store_is_wider_than_its_alignment():
    for alignment in (8, 4, 2):
        for body in kernels_for(alignment):
            stores = re.findall(r"st\.global\.v(\d)\.[bfu](\d+)", body)
            assert all(int(lanes) * int(bits) <= 8 * alignment for lanes, bits in stores)


def test_arithmetic_is_rounded_and_never_contracted():
    operations = re.findall(r"\b(?:add|sub|mul|mad|fma|div)\.[a-z.]*f(?:32|64)\b", PTX)
    assert operations
    # Without a rounding mode of its own, the assembler may still fuse an instruction.
    assert all(re.fullmatch(r"(add|sub|mul)\.rn\.f\d\d", each) for each in operations)
    assert ".ftz" not in PTX
    assert ".approx" not in PTX


def test_no_kernel_divides_or_spills():
    assert not re.search(r"\b(div|rem)\.|\.local\b", PTX)
