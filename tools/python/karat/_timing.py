"""Which part of a kernel's time `karat bench` counts."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeVar

from karat._native import Call

Params = ParamSpec("Params")
Result = TypeVar("Result")

# The times of the parts, or None unless a kernel is being timed.
_parts: ContextVar[list[float] | None] = ContextVar("parts", default=None)


def timed(function: Callable[Params, Result], *args: Params.args, **kw: Params.kwargs) -> Result:
    """Calls the function, and has `karat bench` count only such parts of a kernel.

    In a benchmark it is called twice and the second call counts, since preparing has emptied the
    caches. So it must be safe to repeat.
    """
    parts = _parts.get()
    result = function(*args, **kw)
    if parts is not None:
        del result  # So that the second call may use its memory again.
        start = time.perf_counter()
        result = function(*args, **kw)
        parts.append(time.perf_counter() - start)
    return result


def run_on_the_clock(call: Call, kernel: Callable[[], Any]) -> Any:
    """Sets the call's seconds to the time of the kernel's timed parts, or else of all of it."""
    parts: list[float] = []
    earlier = _parts.set(parts if call.timed else None)
    try:
        start = time.perf_counter()
        returned = kernel()
        call.seconds = sum(parts) if parts else time.perf_counter() - start
    finally:
        _parts.reset(earlier)
    return returned
