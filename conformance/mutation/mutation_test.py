"""The mutation tool, on a few mutants. The whole run is too long for a test."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from conformance.mutation import equivalents, subjects
from conformance.mutation.coverage import read_coverage
from conformance.mutation.equivalents import Label
from conformance.mutation.mutants import mutants_of
from conformance.mutation.mutate import Campaign, summarise
from conformance.mutation.results import Fate, Result, StoredResults
from conformance.mutation.suite import NoVerdictError, Suite, first_failure
from conformance.mutation.workshop import Workshop

SOURCES = subjects.read_sources(Path())
MUTANTS = {mutant.key: mutant for mutant in subjects.all_mutants(SOURCES)}


def changes(source, **options):
    mutants = mutants_of("a.c", source, ["KARAT_FAILED", "KARAT_REPEATED"], **options)
    return [re.search("«(.*)»", mutant.change)[1] for mutant in mutants]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("float *p = &a->b;", []),
        ("x = a * -b;", ["* → +", "- → "]),
        ("x = a &&\n  !b;", ["&& → ||", "! → "]),
        ("x = 0x10u;", ["0x10u → 0x11u", "0x10u → 0xfu"]),
        ("x = 1.0f;", ["1.0f → 0x1.000002p+0f", "1.0f → 0x1.fffffep-1f"]),
        ("x = 0x1p0;", ["0x1p0 → 0x1.0000000000001p+0", "0x1p0 → 0x1.fffffffffffffp-1"]),
        ("for (; i < n; i++)", ["< → <=", "< → >=", "< → + 1 <", "++ → --"]),
        ("return KARAT_REPEATED;", ["KARAT_REPEATED → KARAT_OK", "KARAT_REPEATED → KARAT_FAILED"]),
        ('#include <a/b.h>\n// 1 + 2\nf("3 < 4");', []),
        ("#define N 0", ["0 → 1", "0 → (-1)"]),
        ("float at[6][6];", []),
        ('karat_refuse(call, a + b, "%d", f(1, 2) + 3); true', ["+ → -", "true → false"]),
    ],
)
def test_operators(source, expected):
    assert changes(source) == expected


def test_a_double_that_is_used_as_a_float_moves_by_a_float():
    assert changes("{2}", single=True) == ["2 → 0x1.000002p+1", "2 → 0x1.fffffep+0"]


def test_keys_are_distinct_and_outlast_other_edits():
    source = "a = b - c;\na = b - c;  // Again.\n"
    before, after = (mutants_of("a.c", text, []) for text in (source, "f();\n" + source))
    assert [m.key for m in before] == ["a.c: a = b «- → +» c;", "a.c: a = b «- → +» c; #2"]
    assert [m.key for m in after] == [m.key for m in before]
    assert before[1].applied_to(source) == "a = b - c;\na = b + c;  // Again.\n"


def test_the_list_names_only_mutants_that_exist():
    listed = equivalents.parse(Path("conformance/mutation/equivalents.toml").read_text())
    assert listed
    assert equivalents.faults(listed, set(MUTANTS), {}) == []
    assert set(subjects.LEFT_OUT) <= set(SOURCES)


def test_faults_of_the_list():
    listed = dict.fromkeys(["gone", "dead", "alive"], Label.EQUIVALENT) | {"stray": Label.STRAY}
    fates = {"dead": Fate.KILLED, "alive": Fate.ALIVE, "stray": Fate.KILLED}
    found = equivalents.faults(listed, set(fates), fates)
    assert [fault.split()[-1] for fault in found] == ["gone", "dead"]
    with pytest.raises(ValueError, match="no reason"):
        equivalents.parse("[[a]]\nmutants = ['x']")
    with pytest.raises(ValueError, match="twice"):
        equivalents.parse("[[a]]\nreason = 'r'\nmutants = ['x', 'x']")


def test_only_a_failed_case_is_a_kill():
    assert first_failure(0, "", "") is None
    assert first_failure(1, "port\n\nCRASH  slice/u8   port: a\n", "") == ("crash", "slice/u8")
    for status, out in [(2, "FAIL  slice/u8"), (1, ""), (-9, "")]:
        with pytest.raises(NoVerdictError):
            first_failure(status, out, "")


def test_only_killed_and_surviving_mutants_make_the_score():
    results = {str(i): Result(Fate.KILLED, "", "fail") for i in range(49)}
    results |= {fate: Result(fate, "") for fate in (Fate.SAME_CODE, Fate.NOT_COMPILING)}
    results |= dict.fromkeys(["listed", "survivor"], Result(Fate.ALIVE, ""))
    figures, enough = summarise(results, {"listed": Label.EQUIVALENT})
    assert enough
    assert "98.00% died" in figures
    assert not summarise(results, {})[1]


def test_a_result_holds_until_its_cases_change(tmp_path):
    killed, alive = (
        Result(Fate.KILLED, "", "fail", "a/1"),
        Result(Fate.ALIVE, "", passed={"a": "x"}),
    )
    stored = StoredResults(tmp_path / "results")
    for key, result in [("one", alive), ("one", killed), ("two", alive)]:
        stored.record(key, result)
    assert StoredResults(tmp_path / "results").results == {"one": killed, "two": alive}
    assert killed.holds_for(frozenset(["a/1"]), {"a": "y"})
    assert not killed.holds_for(frozenset(["a/2"]), {"a": "x"})
    assert alive.holds_for(frozenset(), {"a": "x", "b": "y"})
    assert not alive.holds_for(frozenset(), {"a": "y"})


def test_each_fate_with_the_real_suite(tmp_path):
    file = "reference/random/block.c"
    planted = """
      _Static_assert(true, "");
      (void)-call->op;
      if (call->op > 99) return KARAT_REPEATED;
      while (!call->size) continue;
    """
    source = SOURCES[file].replace("return KARAT_OK;", f"{planted}return KARAT_OK;")
    mutants = mutants_of(file, source, ["KARAT_FAILED"])
    workshop = Workshop(tmp_path, SOURCES | {file: source})
    suite = Suite(Path("tools/karat").absolute(), timeout=1)
    campaign = Campaign(suite, StoredResults(tmp_path / "results"), [workshop])
    for change, fate, how in [
        ("«true → false»", Fate.NOT_COMPILING, ""),
        ("«- → »", Fate.SAME_CODE, ""),
        ("«99 → 98»", Fate.ALIVE, ""),
        ("«KARAT_OK → KARAT_FAILED»", Fate.KILLED, "fail"),
        ("«! → »", Fate.KILLED, "timeout"),
    ]:
        (mutant,) = (each for each in mutants if change in each.change)
        result = campaign.settle(mutant, afresh=False)
        assert (result.fate, result.how) == (fate, how), change


def test_a_pattern_that_matches_no_file_is_an_error():
    command = [sys.executable, "-m", "conformance.mutation.mutate", "pool/*"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "no mutated file matches" in done.stderr


def test_an_inline_function_is_covered_by_all_of_its_copies():
    def copy(true, false):
        return {"filenames": ["/top/./reference/a.h"], "branches": [[2, 5, 2, 9, true, false, 0]]}

    lcov = "SF:/top/reference/a.h\nDA:2,7\nDA:3,0\n"
    for copies, missed in [
        ([copy(7, 0), copy(0, 0)], ["reference/a.h:3", "reference/a.h:2:5 false"]),
        ([copy(7, 0), copy(0, 1)], ["reference/a.h:3"]),
    ]:
        export = json.dumps({"data": [{"functions": copies}]})
        assert read_coverage(lcov, export, Path("/top")).missed() == missed
