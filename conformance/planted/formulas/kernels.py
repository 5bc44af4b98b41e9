"""Kernels for the formulas: PyTorch's eager and compiled ones, and those with a planted fault."""

import importlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

import karat
from conformance.planted.formulas import planting
from karat._user.operation import gradient_of

Function = Callable[..., Any]
MOST_COMPILATIONS = 4  # Of one formula. Each takes seconds.

for _path in sorted(Path(planting.__file__).parent.glob("faults_*.py")):
    importlib.import_module(f"conformance.planted.formulas.{_path.stem}")

OPERATIONS: dict[str, karat.Operation] = {each.op.name: each.op for each in planting.FAULTS}
FAULTS = {f"{each.op.name.removeprefix('user.')}.{each.name}": each for each in planting.FAULTS}


def in_f32(op: karat.Operation, function: Function) -> Function:
    """On tensors of the operation's types, it computes in f32 and rounds each result once."""

    def kernel(*inputs: torch.Tensor, **params: Any) -> list[torch.Tensor]:
        stored = inputs[op.type_input].dtype
        wide = [
            each.float().clone() if each.is_floating_point() else each.clone() for each in inputs
        ]
        returned = function(*wide, **params)
        results = returned if isinstance(returned, tuple | list) else (returned,)
        kinds = [
            term.type and getattr(torch, karat.dtype(term.type).name)
            for term in op.outputs.values()
        ]
        return [each.detach().to(kind or stored) for each, kind in zip(results, kinds, strict=True)]

    return kernel


def _compiled(op: karat.Operation) -> Function:
    """It declines a call that would need one more compilation, and so never runs eagerly."""
    torch._dynamo.config.recompile_limit = MOST_COMPILATIONS
    torch.fx.experimental._config.use_duck_shape = False
    forward = op.forward or op
    function = torch.compile(forward.formula, dynamic=True, fullgraph=True)
    if op.forward:
        function = gradient_of(replace(forward, formula=function), []).formula

    def kernel(*inputs: torch.Tensor, **params: Any) -> Any:
        if any(1 in each.shape for each in inputs):
            raise karat.Unsupported("an extent of 1 would be compiled by itself")
        try:
            return function(*inputs, **params)
        except torch._dynamo.exc.FailOnRecompileLimitHit:
            raise karat.Unsupported("it has been compiled often enough") from None

    return kernel


def port_kernel(kind: str, name: str) -> Function:
    """`kind` is eager or compiled for an operation's name, or fault for a fault's."""
    torch.set_num_threads(1)
    fault = FAULTS[name] if kind == "fault" else None
    op = fault.op if fault else OPERATIONS[name]
    function = in_f32(op, fault.function if fault else _compiled(op) if kind == "compiled" else op)

    @karat.kernel(op=op, types=fault.type if fault else "f32" if kind == "compiled" else ())
    def kernel(*arrays: Any, **params: Any) -> Any:
        return function(*(torch.from_dlpack(karat.dlpack(each)) for each in arrays), **params)

    return kernel
