"""The process that runs users' formulas for the driver: conformance/formulas/link.c talks to it.

A frame holds a JSON text and then tensors, all in the encoding of conformance/wire/bytes.h.
"""

import ctypes
import inspect
import json
import math
import os
import struct
import sys
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from karat._arrays import TYPE_NAMES, Array, dtype, type_name
from karat._bounds.arithmetic import Arithmetic, FormulaError
from karat._bounds.evaluate import evaluate
from karat._bounds.verdict import Truth, Verdict, judge, reason
from karat._loading import import_file, kernels_in, trouble_with
from karat._user.advice import advise
from karat._user.description import describe
from karat._user.operation import Operation
from karat._user.survey import Survey, check_shapes

Message = dict[str, Any]
Answer = tuple[Message, Sequence[Array]]

_FRAME = 1
_MOST_KEPT_ELEMENTS = 2**23  # The driver asks for what is expected well before it has a result.
_REASONS = 3
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _read_frame(stream: BinaryIO) -> list[Array]:
    """Empty at the end."""
    header = stream.read(16)
    payload = stream.read(struct.unpack("<2q", header)[1]) if len(header) == 16 else b""
    arrays, at = [], 0
    while at < len(payload):
        code, rank = struct.unpack_from("<2q", payload, at)
        *shape, has_data = struct.unpack_from(f"<{rank + 1}q", payload, at + 16)
        kind, at = dtype(TYPE_NAMES[code]), at + 8 * (rank + 3)
        if has_data:
            arrays.append(np.frombuffer(payload, kind, math.prod(shape), at).reshape(shape))
            at += -(-arrays[-1].nbytes // 8) * 8
        else:
            arrays.append(np.broadcast_to(np.zeros((), kind), shape))
    return arrays


def _write_frame(stream: BinaryIO, message: Message, arrays: Sequence[Array]) -> None:
    parts = []
    for array in (np.frombuffer(json.dumps(message).encode(), np.uint8), *arrays):
        code = TYPE_NAMES.index(type_name(array.dtype))
        parts += [struct.pack(f"<{array.ndim + 3}q", code, array.ndim, *array.shape, 1)]
        parts += [array.tobytes(), bytes(-array.nbytes % 8)]
    stream.writelines([struct.pack("<2q", _FRAME, sum(map(len, parts))), *parts])
    stream.flush()


def _are_the_same(a: Operation, b: Operation) -> bool:
    """As when two ports each have a copy of one formula."""
    try:
        return len({inspect.getsource((each.forward or each).formula) for each in (a, b)}) == 1
    except (OSError, TypeError):
        return False


class _Server:
    def __init__(self) -> None:
        self._operations: dict[str, Operation] = {}
        self._surveys: dict[str, Survey] = {}
        self._kept: OrderedDict[tuple[str, Arithmetic], list[Truth]] = OrderedDict()
        self._kept_elements = 0

    def load(self, message: Message, _: Sequence[Array]) -> Answer:
        path = Path(os.fsdecode(bytes.fromhex(message["path"])))
        try:
            module = import_file(path)
            kernels = kernels_in(module)
        except BaseException as fault:
            return {"unloadable": trouble_with(path, fault)}, ()
        named = [each for each in vars(module).values() if isinstance(each, Operation)]
        found = [member for each in named for member in each.with_backward()]
        found += [each.operation for each in kernels if each.operation]
        added = []
        for each in found:
            known = self._operations.get(each.name)
            if known is None:
                self._operations[each.name] = each
                added.append({"name": each.name, "place": each.place})
            elif known is not each and not _are_the_same(known, each):
                raise FormulaError(f"finds {each.name} at {known.place} and again at {each.place}")
        only_own = bool(kernels) and all(each.operation for each in kernels)
        return {"operations": added, "defines": bool(found), "only_own": only_own}, ()

    def describe(self, message: Message, _: Sequence[Array]) -> Answer:
        survey = self._surveys[message["op"]] = Survey(self._operations[message["op"]])
        return describe(survey), ()

    def _truths(
        self, message: Message, arrays: Sequence[Array], arithmetic: Arithmetic
    ) -> list[Truth]:
        """The arrays are the inputs, and then the outputs or their shapes."""
        key = (message["digest"], arithmetic)
        if key in self._kept:
            return self._kept[key]
        survey = self._surveys[message["op"]]
        operation, count = survey.operation, len(survey.operation.inputs)
        params = {
            each.name: type(each.values[0])(message["params"][each.name])
            for each in operation.params
        }
        results = evaluate(
            operation.formula, survey.libraries[0], arrays[:count], params, arithmetic
        )
        check_shapes(operation, results, [each.shape for each in arrays[count:]])
        truths = self._kept[key] = [
            results.truth(i, each.dtype) for i, each in enumerate(arrays[count:])
        ]
        self._kept_elements += sum(each.value.size + 256 for each in truths)
        while self._kept_elements > _MOST_KEPT_ELEMENTS and len(self._kept) > 2:
            self._kept_elements -= sum(
                each.value.size + 256 for each in self._kept.popitem(last=False)[1]
            )
        return truths

    def expect(self, message: Message, arrays: Sequence[Array]) -> Answer:
        truths = self._truths(message, arrays, Arithmetic(**message["arithmetic"]))
        return {}, [each.expected for each in truths]

    def _verdicts(
        self, message: Message, arrays: Sequence[Array], arithmetic: Arithmetic
    ) -> list[tuple[Truth, Verdict]]:
        truths = self._truths(message, arrays, arithmetic)
        pairs = zip(truths, arrays[-len(truths) :], strict=True)
        return [(truth, judge(truth, got, arithmetic.flushes_subnormals)) for truth, got in pairs]

    def judge(self, message: Message, arrays: Sequence[Array]) -> Answer:
        judged = self._verdicts(message, arrays, Arithmetic(**message["arithmetic"]))
        names = self._surveys[message["op"]].operation.outputs
        prefixes = [f"in {name}, " if len(names) > 1 else "" for name in names]
        answer = {
            "reasons": [
                [reason(truth, int(i)) for i in np.flatnonzero(verdict.wrong)[:_REASONS]]
                for truth, verdict in judged
            ],
            "unjudged": sum(verdict.unjudged for _, verdict in judged),
            "too_wide": any(verdict.too_wide for _, verdict in judged),
            "together": "".join(
                f"{prefix}{line}\n"
                for prefix, (_, verdict) in zip(prefixes, judged, strict=True)
                for line in verdict.together
            ),
        }
        return answer, [
            verdict.wrong[: verdict.wrong.size * int(verdict.wrong.any())] for _, verdict in judged
        ]

    def advise(self, message: Message, arrays: Sequence[Array]) -> Answer:
        def passes(arithmetic: Arithmetic) -> bool:
            verdicts = self._verdicts(message, arrays, arithmetic)
            return not any(each.fails or each.too_wide for _, each in verdicts)

        declared = Arithmetic(**message["arithmetic"])
        return {"advice": "" if passes(declared) else advise(declared, passes)}, ()


def serve() -> None:
    """Returns when the driver has no more to ask."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    # The C library would hand each large array back to the system, and clear its pages again.
    for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
        ctypes.CDLL(None).mallopt(option, 2**25 if option == _M_MMAP_THRESHOLD else 2**29)
    # Threads that spin between small steps would take the cores from the kernel under test.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    server = _Server()
    while arrays := _read_frame(requests):
        message = json.loads(arrays[0].tobytes())
        try:
            answer = getattr(server, message["ask"])(message, arrays[1:])
        except FormulaError as fault:
            answer = {"error": str(fault)}, ()
        _write_frame(answers, *answer)
    os._exit(0)  # A framework takes long to end.
