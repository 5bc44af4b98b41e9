"""The list of mutants that pass as plain builds, and what reading them showed."""

import tomllib
from collections.abc import Mapping
from enum import StrEnum

from conformance.mutation.results import Fate


class Label(StrEnum):
    EQUIVALENT = "equivalent by reading"
    STRAY = "stray by reading"


def parse(text: str) -> dict[str, Label]:
    """The mutants in equivalents.toml, by key."""
    listed = {}
    for file, groups in tomllib.loads(text).items():
        for group in groups:
            if not group.get("reason"):
                raise ValueError(f"a group of {file} has no reason")
            for key in (f"{file}: {change}" for change in group["mutants"]):
                if key in listed:
                    raise ValueError(f"a mutant is listed twice: {key}")
                listed[key] = Label.STRAY if group.get("stray") else Label.EQUIVALENT
    return listed


def faults(listed: Mapping[str, Label], existing: set[str], fates: Mapping[str, Fate]) -> list[str]:
    """What is wrong with the list. `fates` holds the mutants that were tried."""
    found = []
    for key, label in listed.items():
        if key not in existing:
            found.append(f"there is no such mutant: {key}")
        elif label == Label.EQUIVALENT and fates.get(key) == Fate.KILLED:
            found.append(f"it is killed, so it is not equivalent: {key}")
    return found
