"""What a kernel that has failed could declare, if its arithmetic is narrow on purpose."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from karat._bounds.arithmetic import Arithmetic, precision


def _candidates(declared: Arithmetic) -> Iterator[tuple[dict[str, int], str]]:
    """The least generous first."""
    bits, name = precision(declared.stored), declared.storage
    yield {"function_bits": 11}, "exp, tanh and the like are rough approximations"
    if bits > 11:
        yield {"operand_bits": 11}, "factors or intermediate results keep 11 bits, as in TF32"
    else:
        yield {"operand_bits": bits}, f"intermediate results are rounded to {name}"
        yield {"accumulator_bits": bits}, f"sums are kept in {name}"
        yield {"operand_bits": bits, "accumulator_bits": bits}, f"all arithmetic is in {name}"


def advise(declared: Arithmetic, passes: Callable[[Arithmetic], bool]) -> str:
    """A sentence, or nothing. Such a wide bound may also pass a bug."""
    for more, meaning in _candidates(declared):
        if passes(replace(declared, **more)):  # type: ignore[arg-type]
            words = ", ".join(f"{name}={value}" for name, value in more.items())
            mark = ", or mark each such value with karat.rounded" if "rounded to" in meaning else ""
            return (
                f"this result is as close as if {meaning};\nif that is meant, declare {words}{mark}"
            )
    return ""
