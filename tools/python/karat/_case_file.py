"""The files of docs/formats.md."""

import json
import math
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from karat._arrays import Array, as_array, dtype
from karat._errors import KINDS, Error
from karat._ops import Op, new_call, op_named
from karat._user.as_op import as_op
from karat._user.operation import PREFIX, operation_named

FORMAT_VERSION = "1"
_NO_RESULTS = "none: the results are still to be recorded"  # The source, from --inputs-only.


@dataclass
class Case:
    """A call and its result: `outputs`, or an `error`. Tensors have the spec's names.

    `metadata` holds the file's other strings, such as `id`, `source` and `view`.
    """

    op: str
    params: dict[str, Any]
    inputs: dict[str, Any]
    outputs: dict[str, Any] = field(default_factory=dict)
    error: Error | None = None
    metadata: dict[str, str] = field(default_factory=dict)


def _op_of(name: str) -> Op:
    if not name.startswith(PREFIX):
        return op_named(name)
    if operation := operation_named(name):
        return as_op(operation)
    raise ValueError(f"{name} is not defined here: import its formula first")


def _own_params(case: Case) -> dict[str, Any]:
    """Those of a user's operation, of which a file has all."""
    operation = operation_named(case.op)
    usual = {each.name: each.values[0] for each in operation.params} if operation else {}
    if unknown := case.params.keys() - usual.keys():
        raise TypeError(f"{case.op} has no parameter {', '.join(sorted(unknown))}")
    return {name: type(value)(case.params.get(name, value)) for name, value in usual.items()}


def _check(case: Case) -> dict[str, Any]:
    """The given parameters as plain values, unless `karat check` would find the case invalid."""
    op = _op_of(case.op)
    unrecorded = not case.outputs and case.metadata.get("source") == _NO_RESULTS
    required = () if case.error or unrecorded else op.outputs[: op.required_outputs]
    for given, needed, allowed in (
        (case.inputs, op.inputs[: op.required_inputs], op.inputs),
        (case.outputs, required, () if case.error else op.outputs),
    ):
        if missing := [name for name in needed if name not in given]:
            raise ValueError(f"{op.name} lacks the tensor {', '.join(missing)}")
        if extra := [name for name in given if name not in allowed]:
            raise ValueError(f"this call of {op.name} cannot have the tensor {', '.join(extra)}")
    if op.name.startswith(PREFIX):
        return _own_params(case)
    call = new_call(op, case.params)
    return {each.name: each.get(call) for each in op.params if each.name in case.params}


def _array(entry: dict[str, Any]) -> Array:
    return np.frombuffer(bytearray(entry["data"]), dtype(entry["dtype"].lower())).reshape(
        entry["shape"]
    )


def _read(path: Path) -> Case:
    library: Any = safetensors  # Its stubs have no annotations for reading.
    entries = dict(library.deserialize(path.read_bytes()))
    with library.safe_open(path, framework="numpy") as file:
        metadata = dict(file.metadata() or {})
    if (version := metadata.pop("karat_format", FORMAT_VERSION)) != FORMAT_VERSION:
        raise ValueError(f"it has format {version}, and this Karat knows {FORMAT_VERSION}")
    if "op" not in metadata:
        raise ValueError("its metadata names no op")
    op = _op_of(metadata.pop("op"))
    order = [*op.inputs, *op.outputs]
    tensors = {name: _array(entries.pop(name)) for name in order if name in entries} | entries
    outputs = {
        name: each
        for name, each in tensors.items()
        if name in op.outputs or (name.startswith("output") and name not in op.inputs)
    }
    inputs = {name: each for name, each in tensors.items() if name not in outputs}
    error = json.loads(metadata.pop("error", "null"))
    refusal = error and Error(error.get("kind"), row=error.get("row"), dim=error.get("dim"))
    case = Case(
        op.name, json.loads(metadata.pop("params", "{}")), inputs, outputs, refusal, metadata
    )
    case.params = _check(case)
    return case


def load(path: str | os.PathLike[str]) -> Case:
    """Reads a case file, with its tensors in the spec's order. An invalid one is a ValueError."""
    try:
        return _read(Path(path))
    except (
        safetensors.SafetensorError,
        ValueError,
        TypeError,
        AttributeError,
        OverflowError,
    ) as cause:
        raise ValueError(f"{path}: {cause}") from cause


def _spelt(value: Any) -> Any:
    """JSON has no number for an infinity."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def save(path: str | os.PathLike[str], case: Case) -> None:
    """Writes a case file for `karat check`, from NumPy or DLPack tensors."""
    given = {name: each for name, each in case.inputs.items() if each is not None}
    case = replace(case, inputs=given)
    metadata = case.metadata | {
        "karat_format": FORMAT_VERSION,
        "op": case.op,
        "params": json.dumps({name: _spelt(value) for name, value in _check(case).items()}),
    }
    if case.error:
        index_name = KINDS[case.error.kind][1]
        place = {index_name: int(case.error.index or 0)} if index_name else {}
        metadata["error"] = json.dumps({"kind": case.error.kind, **place})
    tensors = {
        name: np.require(as_array(each), requirements="C")
        for name, each in (case.inputs | case.outputs).items()
    }
    safetensors.numpy.save_file(tensors, Path(path), metadata=metadata)
