"""What three tests of one call make of a kernel: PyTorch's, KernelBench's and Karat's."""

from collections.abc import Callable
from typing import Any

import torch

import karat
from conformance.planted.formulas.kernels import Function, in_f32
from conformance.planted.formulas.operations import TYPICAL
from karat._user.signature import value_of
from karat._user.survey import shape_of

NAMES = ("`torch.testing.assert_close`", "KernelBench's rule", "`karat.assert_close`")


def _inputs(op: karat.Operation, type_name: str, draw: Callable[..., Any]) -> list[torch.Tensor]:
    """At the sizes that the formula's author gave for a unit test."""
    sizes = TYPICAL[(op.forward or op).name.removeprefix("user.")] | _params(op)
    tensors = []
    for name, term in op.inputs.items():
        kind = getattr(torch, karat.dtype(term.type or type_name).name)
        shape, domain = shape_of(term, sizes), op.domains[name]
        if not kind.is_floating_point:
            assert domain
            low, high = (value_of(end, sizes) for end in (domain.low, domain.high))
            values = torch.randint(low, high + 1, shape)
        elif domain and domain.high - domain.low <= 4:
            values = domain.low + (domain.high - domain.low) * torch.rand(shape)
        elif domain and max(-domain.low, domain.high) > 0 and not domain.low < 0 < domain.high:
            size = draw(shape).abs()
            values = (domain.low + size if domain.low >= 0 else domain.high - size).clamp(
                domain.low, domain.high
            )
        else:
            values = draw(shape).clamp(domain.low, domain.high) if domain else draw(shape)
        tensors.append(values.to(kind))
    return tensors


def _params(op: karat.Operation) -> dict[str, Any]:
    return {each.name: each.values[0] for each in op.params}


def _raises(test: Callable[[], Any]) -> bool:
    try:
        test()
    except AssertionError as finding:
        return not str(finding).startswith("UNJUDGED")
    return False


def verdicts(op: karat.Operation, type_name: str, function: Function) -> list[bool]:
    """Whether each fails it. The first two compare it with the eager kernel."""
    tested, eager, params = in_f32(op, function), in_f32(op, op), _params(op)
    torch.manual_seed(0)
    inputs = _inputs(op, type_name, torch.randn)
    got = tested(*inputs, **params)
    tolerance = 1e-4 if type_name == "f32" else 1e-2
    trials = [_inputs(op, type_name, draw) for draw in [torch.rand, torch.randn] * 2 + [torch.rand]]
    return [
        _raises(lambda: torch.testing.assert_close(got, eager(*inputs, **params))),
        not all(
            torch.allclose(ours, theirs, rtol=tolerance, atol=tolerance)
            for each in trials
            for ours, theirs in zip(tested(*each, **params), eager(*each, **params), strict=True)
        ),
        _raises(lambda: karat.assert_close(got, op, *inputs, **params)),
    ]
