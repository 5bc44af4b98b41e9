"""Mutates the reference, and runs the quick suite on each mutant (docs/evidence.md)."""

import argparse
import os
import queue
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

from conformance.mutation import equivalents, subjects
from conformance.mutation.equivalents import Label
from conformance.mutation.mutants import Mutant
from conformance.mutation.results import Fate, Result, StoredResults
from conformance.mutation.suite import NoVerdictError, Suite
from conformance.mutation.workshop import Workshop

LEAST_PERCENT_KILLED = 98
_NEIGHBOURS = 3  # Each id costs the command a walk through its family's lists.


class Campaign:
    """Tries mutants, as many at once as it has workshops."""

    def __init__(
        self,
        suite: Suite,
        stored: StoredResults,
        workshops: list[Workshop],
        stray: Collection[str] = (),
    ) -> None:
        self._stray = stray
        self._suite = suite
        self._stored = stored
        self._idle: queue.SimpleQueue[Workshop] = queue.SimpleQueue()
        for workshop in workshops:
            self._idle.put(workshop)
        self._killers: dict[str, list[str]] = {}  # For each file, the latest first.

    def _try(self, workshop: Workshop, mutant: Mutant, hint: str, passed: dict[str, str]) -> Result:
        checked = mutant.key in self._stray
        sources = workshop.fingerprint(mutant.file, checked=checked)
        changed = workshop.build(mutant, checked=checked)
        if not changed:
            return Result(Fate.NOT_COMPILING if changed is None else Fate.SAME_CODE, sources)
        patterns = [pattern for unit in changed for pattern in subjects.operations_of(unit)]
        cases = {op: self._suite.fingerprints[op] for op in self._suite.operations(patterns)}
        untried = [op for op in cases if passed.get(op) != cases[op]]
        hints = [[hint], self._killers.get(mutant.file, [])]
        try:
            failure = self._suite.hunt(workshop.library, untried, hints)
        except NoVerdictError as trouble:
            raise NoVerdictError(f"{trouble}\n  on {mutant.key}") from trouble
        if failure:
            return Result(Fate.KILLED, sources, *failure)
        return Result(Fate.ALIVE, sources, passed=cases)

    def settle(self, mutant: Mutant, *, afresh: bool) -> Result:
        """The stored result if that still holds, and otherwise a new one."""
        past = self._stored.results.get(mutant.key)
        workshop = self._idle.get()
        try:
            sources = workshop.fingerprint(mutant.file, checked=mutant.key in self._stray)
            kept = past if past and past.sources == sources and not afresh else None
            if kept and kept.holds_for(self._suite.ids, self._suite.fingerprints):
                result = kept
            else:
                hint, passed = past.case if past else "", kept.passed if kept else {}
                result = self._try(workshop, mutant, hint, passed)
                self._stored.record(mutant.key, result)
        finally:
            self._idle.put(workshop)
        if result.case:
            latest = dict.fromkeys([result.case, *self._killers.get(mutant.file, [])])
            self._killers[mutant.file] = list(latest)[:_NEIGHBOURS]
        return result


def summarise(results: dict[str, Result], listed: dict[str, Label]) -> tuple[str, bool]:
    """The figures, and whether enough of the mutants that are not equivalent died."""
    fates = Counter(result.fate for result in results.values())
    hows = Counter(result.how for result in results.values() if result.fate == Fate.KILLED)
    labels = Counter(listed.get(key) for key in results if results[key].fate == Fate.ALIVE)
    killed, surviving = fates[Fate.KILLED], labels[None] + labels[Label.STRAY]
    trapped = sum(listed.get(key) == Label.STRAY for key in results) - labels[Label.STRAY]
    rows = {
        "mutants": len(results),
        Fate.NOT_COMPILING: fates[Fate.NOT_COMPILING],
        Fate.SAME_CODE: fates[Fate.SAME_CODE],
        Label.EQUIVALENT: labels[Label.EQUIVALENT],
        "killed": killed,
        **{f"  by {how}": count for how, count in hows.most_common()},
        "  of them only with their array bounds tested": trapped,
        "surviving": surviving,
    }
    lines = [f"{count:6}  {name}" for name, count in rows.items()]
    if killed + surviving:
        lines.append(f"{killed / (killed + surviving):.2%} died.")
    return "\n".join(lines), 100 * killed >= LEAST_PERCENT_KILLED * (killed + surviving)


def _arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(prog="mutate", description=__doc__)
    parser.add_argument(
        "files", nargs="*", default=["*"], metavar="GLOB", help="such as 'reference/pool/*'"
    )
    parser.add_argument("--jobs", type=int, default=1, help="mutants at a time [1]")
    parser.add_argument("--timeout", type=int, default=2, help="seconds for a case [2]")
    parser.add_argument(
        "--cache",
        type=Path,
        default=cache / "karat/mutation.jsonl",
        help="earlier results [~/.cache/karat/mutation.jsonl]",
    )
    parser.add_argument("--afresh", action="store_true", help="take earlier results as hints only")
    arguments = parser.parse_args()
    if min(arguments.jobs, arguments.timeout) < 1:
        parser.error("--jobs and --timeout must be at least 1")
    return arguments


def _require_pass(suite: Suite, unmutated: Workshop) -> None:
    if failure := suite.run(unmutated.library, []):
        raise ValueError(f"the reference itself does not pass: {' on '.join(failure)}")


def _run(arguments: argparse.Namespace, folder: Path) -> int:
    sources = subjects.read_sources(Path())
    mutants = subjects.all_mutants(sources)
    for pattern in arguments.files:
        if not any(fnmatchcase(mutant.file, pattern) for mutant in mutants):
            raise ValueError(f"no mutated file matches '{pattern}'; paths begin with reference/")
    chosen = [m for m in mutants if any(fnmatchcase(m.file, each) for each in arguments.files)]
    listed = equivalents.parse(Path(__file__).with_name("equivalents.toml").read_text())
    # Equivalent mutants take longest and are seldom news, so they come last.
    chosen.sort(key=lambda mutant: listed.get(mutant.key) == Label.EQUIVALENT)

    suite = Suite(Path("tools/karat").absolute(), arguments.timeout)
    workshops = [Workshop(folder / str(job), sources) for job in range(arguments.jobs)]
    stray = {key for key, label in listed.items() if label == Label.STRAY}
    _require_pass(suite, workshops[0])
    if any(mutant.key in stray for mutant in chosen):
        workshops[0].build_checked_reference()
        _require_pass(suite, workshops[0])

    cache = Path(os.environ.get("BUILD_WORKING_DIRECTORY", "."), arguments.cache)
    campaign = Campaign(suite, StoredResults(cache), workshops, stray)
    results = {}
    with ThreadPoolExecutor(arguments.jobs) as pool:
        settled = pool.map(lambda mutant: campaign.settle(mutant, afresh=arguments.afresh), chosen)
        for mutant, result in zip(chosen, settled, strict=True):
            results[mutant.key] = result
            if result.fate == Fate.ALIVE and listed.get(mutant.key) != Label.EQUIVALENT:
                print(f"{mutant.file}:{mutant.line}: survives: {mutant.change}", flush=True)
            if sys.stderr.isatty():
                print(f"{len(results)} of {len(chosen)}", end="\r", file=sys.stderr)

    figures, enough = summarise(results, listed)
    print(figures)
    fates = {key: result.fate for key, result in results.items()}
    faults = equivalents.faults(listed, {mutant.key for mutant in mutants}, fates)
    for fault in faults:
        print(f"equivalents.toml: {fault}", file=sys.stderr)
    return 0 if enough and not faults else 1


def main() -> int:
    """The command behind //conformance/mutation:mutate."""
    arguments = _arguments()
    with tempfile.TemporaryDirectory(prefix="karat-") as folder:
        try:
            return _run(arguments, Path(folder))
        except subprocess.CalledProcessError as failure:
            print(f"mutate: {failure}\n{failure.stderr}", file=sys.stderr)
        except (NoVerdictError, OSError, ValueError) as trouble:
            print(f"mutate: {trouble}", file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main())
