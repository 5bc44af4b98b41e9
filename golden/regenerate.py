"""Regenerates the goldens, if the reference, the model and the spec's version all agree."""

import argparse
import os
import re
import sys
from pathlib import Path

from golden import casefile, manifest, model
from golden.selection import Selection, reference_version
from golden.survey import Finding, by_rule

_IDS_SHOWN_ON_REFUSAL = 10
_LONGEST_SAMPLE_ID = 200  # A file's name has at most 255 bytes.


class RefusalError(Exception):
    """Why nothing was written."""


def _listing(title: str, lines: list[str], most: int | None = None) -> str:
    shown = [f"  {line}" for line in lines[:most]]
    if len(shown) < len(lines):
        shown.append(f"  ... and {len(lines) - len(shown)} more")
    return "\n".join([f"{title} ({len(lines)}):", *shown]) + "\n" if lines else ""


def _check_agreement(findings: dict[str, Finding]) -> None:
    ids = sorted(case_id for case_id, finding in findings.items() if finding.difference)
    if ids:
        shown = min(ids, key=lambda case_id: (findings[case_id].sample is None, case_id))
        raise RefusalError(
            "the reference and the model disagree. Make both follow the spec.\n"
            + f"{shown}\n  {findings[shown].difference}\n"
            + _listing("cases", ids, _IDS_SHOWN_ON_REFUSAL)
            + _listing("rules that they test", by_rule(ids, findings))
        )


def check_versions(root: Path, of_reference: int, selection: Selection) -> None:
    """Refuses whatever can be known to be wrong before any case is run."""
    stated = re.search(r"^Spec version: (\d+)$", (root / "docs/spec/README.md").read_text(), re.M)
    versions = {
        "docs/spec/README.md": int(stated[1]) if stated else 0,
        "reference/include/karat/ops.h": of_reference,
        "golden/model/__init__.py": model.SPEC_VERSION,
    }
    if len(set(versions.values())) > 1:
        places = ", ".join(f"{version} in {place}" for place, version in versions.items())
        raise RefusalError(f"the spec version is {places}.\n")
    old = manifest.read(root / "golden/manifests").spec_version
    if old > model.SPEC_VERSION:
        raise RefusalError(f"the goldens are for spec version {old}, which is newer.\n")
    if selection.listed_only and old != model.SPEC_VERSION:
        raise RefusalError("a new spec version needs the enumerations too: drop --listed.\n")


def _describe_moves(
    old: manifest.Goldens, new: manifest.Goldens, findings: dict[str, Finding]
) -> str:
    """What changes, unless that needs a spec version that it has not been given."""
    kept = old.digests.keys() & new.digests.keys()
    changed = sorted(case_id for case_id in kept if old.digests[case_id] != new.digests[case_id])
    removed = sorted(old.digests.keys() - kept)
    moved = set(changed)
    members = [case_id for case_id in findings if manifest.name_of(case_id) in moved]

    def moves(most: int | None) -> str:
        return (
            _listing("changed cases", changed, most)
            + _listing("removed cases", removed, most)
            + _listing("added cases", sorted(new.digests.keys() - kept), most)
            + _listing("rules that the changed cases test", by_rule(members, findings))
        )

    if (changed or removed) and new.spec_version == old.spec_version:
        raise RefusalError(
            f"cases changed or went, but the spec version is still {old.spec_version}. Raise it as "
            "docs/contributing.md says.\n" + moves(_IDS_SHOWN_ON_REFUSAL)
        )
    return moves(None)


def _samples(
    folder: Path, findings: dict[str, Finding], goldens: manifest.Goldens
) -> dict[Path, bytes]:
    """A small case of each operation and type. One that is a sample already stays one.

    Its file stays too unless the case has changed, and so may name an earlier spec version.
    """
    chosen: dict[tuple[str, ...], tuple[Path, bytes]] = {}
    for path in sorted(folder.glob("*.safetensors")):
        case = casefile.load(path)
        case_id, contents = case.metadata["id"], path.read_bytes()
        finding = findings.get(case_id)
        rules = case.metadata["rules"].split()
        is_current = manifest.digest(case.op, case.inputs, case.result) == goldens.digests.get(
            case_id
        )
        if finding and (not is_current or rules != finding.rules):
            contents, is_current = finding.sample or b"", finding.sample is not None
        if is_current:
            chosen.setdefault(tuple(case_id.split("/")[:2]), (path, contents))
    # The digest shuffles the ids, or every sample would be the same corner of its sweep.
    for finding in sorted(findings.values(), key=lambda each: each.digest):
        if finding.sample and len(finding.id) < _LONGEST_SAMPLE_ID:
            path = folder / (finding.id.replace("/", "--") + ".safetensors")
            chosen.setdefault(tuple(finding.id.split("/")[:2]), (path, finding.sample))
    return dict(chosen.values())


def regenerate(
    root: Path, findings: dict[str, Finding], selection: Selection, *, write: bool
) -> bool:
    """Brings the selected goldens of a checkout up to date. Returns whether they were."""
    check_versions(root, next(iter(findings.values())).spec_version, selection)
    _check_agreement(findings)
    manifests, samples = root / "golden/manifests", root / "golden/samples"
    old = manifest.read(manifests)
    digests = {name: digest for name, digest in old.digests.items() if not selection.covers(name)}
    digests |= manifest.by_name({case_id: finding.digest for case_id, finding in findings.items()})
    new = manifest.Goldens(model.SPEC_VERSION, digests)
    print(_describe_moves(old, new, findings), end="")

    files = {manifests / name: text for name, text in manifest.render(new).items()}
    files |= _samples(samples, findings, new)
    outdated = [path for path in files if not path.exists() or path.read_bytes() != files[path]]
    surplus = set(samples.glob("*.safetensors")) - files.keys()
    for path in outdated if write else []:
        path.parent.mkdir(exist_ok=True)
        path.with_suffix(".part").write_bytes(files[path])
        path.with_suffix(".part").replace(path)
    for path in surplus if write else []:
        path.unlink()

    count = len(outdated) + len(surplus)
    outcome = (
        f"{count} files {'changed' if write else 'are out of date'}" if count else "nothing changed"
    )
    print(f"The reference and the model agree on {len(findings)} cases; {outcome}.")
    return count == 0


def main() -> int:
    """The command behind //golden:regenerate."""
    parser = argparse.ArgumentParser(prog="regenerate", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    parser.add_argument("--listed", action="store_true", help="leave the enumerations as they are")
    parser.add_argument(
        "--filter",
        action="append",
        default=[],
        metavar="GLOB",
        help="only the cases whose id matches; may be repeated",
    )
    arguments = parser.parse_args()
    root = Path(os.environ.get("BUILD_WORKSPACE_DIRECTORY", "."))
    selection = Selection(tuple(arguments.filter), arguments.listed)
    try:
        check_versions(root, reference_version(), selection)
        current = regenerate(root, selection.survey(), selection, write=not arguments.check)
    except (RefusalError, ValueError, OSError) as refusal:
        print(f"regenerate: {str(refusal).rstrip()}", file=sys.stderr)
        return 1 if isinstance(refusal, RefusalError) else 2
    return 1 if arguments.check and not current else 0


if __name__ == "__main__":
    sys.exit(main())
