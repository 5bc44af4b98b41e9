"""Runs the model on exported cases, and compares it with the reference's results in them."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from golden import casefile, manifest, model
from golden.casefile import Result, Tensor
from golden.model.arithmetic import widen

_SAMPLE_BYTES = range(1000, 4000)


@dataclass(frozen=True)
class Finding:
    """What the model makes of one exported case."""

    id: str
    rules: list[str]
    spec_version: int
    digest: str
    refused: bool
    difference: str  # Where the reference and the model first disagree, or nothing.
    sample: bytes | None  # The file, if it would make a good sample.


def _element(tensor: Tensor, position: tuple[int, ...]) -> str:
    one = Tensor(tensor.dtype, np.atleast_1d(tensor.bits[position]))
    bits = f"0x{int(one.bits[0]):0{2 * one.bits.itemsize}x}"
    if tensor.dtype in ("f16", "bf16", "f32") or tensor.dtype.startswith("f8_"):
        with np.errstate(invalid="ignore"):  # Widening a signalling NaN raises the flag.
            return f"{float(widen(one)[0]):.9g} ({bits})"
    if tensor.dtype in ("f64", "i32", "i64"):
        return f"{one.bits.view(f'{tensor.dtype[0]}{one.bits.itemsize}')[0]} ({bits})"
    return bits


def _outline(result: Result) -> str:
    shapes = [f"{name} {t.dtype}{list(t.bits.shape)}" for name, t in result.outputs.items()]
    error = [" ".join(map(str, result.error.values()))] if result.error else []
    view = [] if result.view is None else [f"a view at byte {result.view}"]
    return ", ".join(error + shapes + view) or "no error"


def _difference(reference: Result, ours: Result) -> str:
    if reference == ours:
        return ""
    for name, theirs in reference.outputs.items() if _outline(reference) == _outline(ours) else []:
        unequal = np.argwhere(np.atleast_1d(theirs.bits != ours.outputs[name].bits))
        if len(unequal):
            position = tuple(unequal[0].tolist())[: theirs.bits.ndim]
            return (
                f"{name}{list(position)}: the reference has {_element(theirs, position)}, and the "
                f"model {_element(ours.outputs[name], position)}; {len(unequal)} of "
                f"{theirs.bits.size} elements differ"
            )
    return f"the reference gives {_outline(reference)}, and the model {_outline(ours)}"


def _examine(path: Path) -> Finding:
    case = casefile.load(path)
    ours = model.canonical(case.op, model.evaluate(case.op, case.params, case.inputs))
    case_id = case.metadata["id"]
    fits = path.stat().st_size in _SAMPLE_BYTES and manifest.name_of(case_id) == case_id
    return Finding(
        id=case_id,
        rules=case.metadata["rules"].split(),
        spec_version=int(case.metadata["spec_version"]),
        digest=manifest.digest(case.op, case.inputs, ours),
        refused=ours.error is not None,
        difference=_difference(case.result, ours),
        sample=path.read_bytes() if fits and ours.error is None else None,
    )


def survey(folder: Path) -> dict[str, Finding]:
    """A finding for each case file below the folder, by id."""
    with ProcessPoolExecutor() as pool:
        findings = pool.map(_examine, sorted(folder.rglob("*.safetensors")), chunksize=16)
        return {finding.id: finding for finding in findings}


def by_rule(ids: list[str], findings: dict[str, Finding]) -> list[str]:
    """A line for each rule that these cases name. The most affected, likely the cause, is first."""
    totals = Counter(rule for finding in findings.values() for rule in finding.rules)
    counts = Counter(rule for case_id in ids for rule in findings[case_id].rules)
    rules = sorted(counts, key=lambda rule: (-counts[rule] / totals[rule], rule))
    return [f"{rule}: {counts[rule]} of its {totals[rule]} cases" for rule in rules]
