"""Regenerates the goldens, if the reference, the model and the spec's version all agree."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from golden import manifest, model
from golden.survey import Finding, by_rule, survey

_SAMPLE_BYTES = range(1000, 4000)
_IDS_SHOWN_ON_REFUSAL = 10


class RefusalError(Exception):
    """Why nothing was written."""


def _listing(title: str, lines: list[str], most: int | None = None) -> str:
    shown = [f"  {line}" for line in lines[:most]]
    if len(shown) < len(lines):
        shown.append(f"  ... and {len(lines) - len(shown)} more")
    return "\n".join([f"{title} ({len(lines)}):", *shown]) + "\n" if lines else ""


def _check_agreement(findings: dict[str, Finding]) -> None:
    ids = sorted(case_id for case_id, finding in findings.items() if not finding.agrees)
    if ids:
        raise RefusalError(
            "the reference and the model disagree. Make both follow the spec.\n"
            + _listing("cases", ids, _IDS_SHOWN_ON_REFUSAL)
            + _listing("rules that they test", by_rule(ids, findings))
        )


def _spec_version(root: Path, findings: dict[str, Finding]) -> int:
    stated = re.search(r"^Spec version: (\d+)$", (root / "docs/spec/README.md").read_text(), re.M)
    versions = {
        "docs/spec/README.md": int(stated[1]) if stated else 0,
        "reference/include/karat/ops.h": next(iter(findings.values())).spec_version,
        "golden/model/__init__.py": model.SPEC_VERSION,
    }
    if len(set(versions.values())) > 1:
        places = ", ".join(f"{version} in {place}" for place, version in versions.items())
        raise RefusalError(f"the spec version is {places}.\n")
    return model.SPEC_VERSION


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

    if new.spec_version < old.spec_version:
        raise RefusalError(
            f"the goldens are for spec version {old.spec_version}, which is newer.\n"
        )
    if (changed or removed) and new.spec_version == old.spec_version:
        raise RefusalError(
            f"cases changed or went, but the spec version is still {old.spec_version}. Raise it as "
            "docs/goldens.md says.\n" + moves(_IDS_SHOWN_ON_REFUSAL)
        )
    return moves(None)


def _samples(folder: Path, findings: dict[str, Finding]) -> dict[Path, bytes]:
    """A small case of each operation and type. One that is a sample already stays one."""

    def path_of(finding: Finding) -> Path:
        return folder / (finding.id.replace("/", "--") + ".safetensors")

    chosen: dict[tuple[str, ...], Finding] = {}
    present = set(folder.glob("*.safetensors"))
    # The digest shuffles the ids, or every sample would be the same corner of its sweep.
    for finding in sorted(findings.values(), key=lambda f: (path_of(f) not in present, f.digest)):
        group = tuple(finding.id.split("/")[:2])
        if (
            group not in chosen
            and not finding.refused
            and manifest.name_of(finding.id) == finding.id
            and finding.path.stat().st_size in _SAMPLE_BYTES
        ):
            chosen[group] = finding
    return {path_of(finding): finding.path.read_bytes() for finding in chosen.values()}


def regenerate(root: Path, exported: Path, *, write: bool, listed_only: bool = False) -> bool:
    """Brings the goldens of the checkout at `root` up to date. Returns whether they were.

    With `listed_only` no enumeration was exported, and their lines stay as they are.
    """
    findings = survey(exported)
    _check_agreement(findings)
    manifests, samples = root / "golden/manifests", root / "golden/samples"
    old = manifest.read(manifests)
    digests = manifest.by_name({case_id: finding.digest for case_id, finding in findings.items()})
    if listed_only:
        if old.spec_version != model.SPEC_VERSION:
            raise RefusalError("a new spec version needs the enumerations too: drop --listed.\n")
        digests |= {name: digest for name, digest in old.digests.items() if "*" in name}
    new = manifest.Goldens(_spec_version(root, findings), digests)
    print(_describe_moves(old, new, findings), end="")

    files = {manifests / name: text for name, text in manifest.render(new).items()}
    files |= _samples(samples, findings)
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
    arguments = parser.parse_args()
    root = Path(os.environ.get("BUILD_WORKSPACE_DIRECTORY", "."))
    with tempfile.TemporaryDirectory(prefix="karat-") as exported:
        command = ["tools/karat", "export", "--depth", "full", "--unchecked", exported]
        command += ["--exclude=*/every_*"] if arguments.listed else []
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
            return 2
        try:
            current = regenerate(
                root, Path(exported), write=not arguments.check, listed_only=arguments.listed
            )
        except (RefusalError, ValueError, OSError) as refusal:
            print(f"regenerate: {str(refusal).rstrip()}", file=sys.stderr)
            return 1 if isinstance(refusal, RefusalError) else 2
    return 1 if arguments.check and not current else 0


if __name__ == "__main__":
    sys.exit(main())
