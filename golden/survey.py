"""Runs the model on exported cases, and compares it with the reference's results in them."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from golden import casefile, manifest, model


@dataclass(frozen=True)
class Finding:
    """What the model makes of one exported case."""

    id: str
    rules: list[str]
    spec_version: int
    digest: str
    agrees: bool
    path: Path
    refused: bool


def _examine(path: Path) -> Finding:
    case = casefile.load(path)
    ours = model.canonical(case.op, model.evaluate(case.op, case.params, case.inputs))
    return Finding(
        id=case.metadata["id"],
        rules=case.metadata["rules"].split(),
        spec_version=int(case.metadata["spec_version"]),
        digest=manifest.digest(case.inputs, ours),
        agrees=ours == case.result,
        path=path,
        refused=ours.error is not None,
    )


def survey(folder: Path) -> dict[str, Finding]:
    """A finding for each case file below the folder, by id."""
    with ProcessPoolExecutor() as pool:
        findings = pool.map(_examine, sorted(folder.rglob("*.safetensors")), chunksize=64)
        return {finding.id: finding for finding in findings}


def by_rule(ids: list[str], findings: dict[str, Finding]) -> list[str]:
    """A line for each rule that these cases name. The most affected, likely the cause, is first."""
    totals = Counter(rule for finding in findings.values() for rule in finding.rules)
    counts = Counter(rule for case_id in ids for rule in findings[case_id].rules)
    rules = sorted(counts, key=lambda rule: (-counts[rule] / totals[rule], rule))
    return [f"{rule}: {counts[rule]} of its {totals[rule]} cases" for rule in rules]
