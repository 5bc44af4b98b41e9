"""Runs an adapter through the quick suite of its operations, for the tests."""

from collections import Counter
from pathlib import Path

from conformance.tests.support import Run, karat

FOLDER = Path("conformance/adapters/native")
RANDOM = ("philox_block", "random_bits")
WINDOWED = ("max_pool2d", "avg_pool2d", "winograd_conv2d")
PRODUCTS = ("matmul", "conv2d", "quantized_conv2d")


def run(name: str, ops: tuple[str, ...], *options: str, **environment: str) -> Run:
    """A run that passed, with the library's waivers if it has any."""
    waivers = FOLDER / f"{name}.waivers"
    words = [f"--filter={op}/*" for op in ops] + [f"--waivers={waivers}"] * waivers.exists()
    done = karat("run", FOLDER / f"lib{name}.so", *words, *options, cwd=None, **environment)
    assert done.status == 0, done.out + done.err
    assert {kernel["op"] for kernel in done.report["ports"][0]["kernels"]} >= set(ops)
    return done


def device(done: Run) -> str:
    """The library and its version, as the findings page names them."""
    return str(done.report["ports"][0]["device"])


def passed(done: Run) -> Counter[str]:
    """How many cases passed without a waiver, by the start of their ids, such as max_pool2d/f32."""
    ids = (case["id"] for case in done.cases if case["status"] in ("exact", "bounded"))
    return Counter("/".join(each.split("/")[:2]) for each in ids)
