"""Files of known failures."""

import random
import re
from pathlib import Path

import pytest

from conformance.tests.support import karat

PORT = Path("conformance/tests/libodd.so").absolute()
FOUR = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"  # The port misbehaves on the third.


@pytest.fixture
def run(tmp_path):
    def run(text, oddity="wrong_value", *words):
        (tmp_path / "known").write_bytes(text if isinstance(text, bytes) else text.encode())
        return karat(
            "run",
            PORT,
            FOUR,
            "--waivers=known",
            "--no-diagnosis",
            *words,
            cwd=tmp_path,
            ODDITY=oddity,
        )

    return run


def test_a_waived_failure_is_counted_and_passes(run):
    done = run("# A note.\nmax_pool2d/* It is known.\n")
    assert (done.status, done.cases[2]["status"], done.cases[2]["fell_short"]) == (
        0,
        "waived",
        False,
    )
    assert (done.cases[2]["waived"], done.cases[2]["rule"]) == (
        {"status": "fail", "line": 2},
        "POOL-4",
    )
    assert done.report["waivers"] == [
        {"line": 2, "cases": "max_pool2d/*", "reason": "It is known.", "state": "used", "waived": 1}
    ]
    assert "3 exact, 1 waived" in done.out
    assert done.out.endswith("but for 1 waived\n")


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("* rule=POOL-4 status=fail port=odd expires=2999-01-01 Why.", "used"),
        ("* rule=POOL-5 Why.", "unneeded"),
        ("* status=crash Why.", "unneeded"),
        ("* matches=nan-dropped Why.", "unneeded"),
        ("*/2x3x4x4/* Why.", "unneeded"),
        ("* port=other Why.", "unmet"),
        ("slice/* Why.", "unmet"),
        ("* expires=2001-02-03 Why.", "expired"),
    ],
)
def test_a_waiver_covers_only_what_it_says(run, line, state):
    done = run(line)
    assert (done.status, done.report["waivers"][0]["state"]) == (int(state != "used"), state)
    assert ("known:1: the waiver for" in done.out) == (state in ("unneeded", "expired"))


def test_a_waiver_whose_cases_now_pass_is_reported(run):
    done = run("max_pool2d/* Why.", "")
    assert (done.status, done.statuses) == (0, {"exact"})
    assert "is not needed by any of its 4 cases" in done.out


def test_a_crash_and_an_inexact_result_can_be_waived(run):
    assert run("* status=crash Why.", "crash").status == 0
    done = run("* status=bounded Why.", "last_bit", FOUR.replace("max_", "avg_"))
    unusual = {case["op"]: case["status"] for case in done.cases if case["status"] != "exact"}
    assert unusual == {"max_pool2d": "fail", "avg_pool2d": "waived"}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffformat 1\r\n\r\n  max_pool2d/*\trule=POOL-4   Très connu.  \r\n",
        "# No format.\r \t\rmax_pool2d/* Rule = POOL-4 Très connu.",
        "\n\n\xa0max_pool2d/*\xa0rule=POOL-4\u2003Très\xa0connu.\xa0",
    ],
)
def test_a_file_as_people_type_it_is_the_clean_file(run, text):
    clean = run("format 1\n\nmax_pool2d/* rule=POOL-4 Très connu.\n")
    assert clean.status == 0
    assert run(text).report == clean.report


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nmax_pool2d/*", "known:2: 'max_pool2d/*' needs a reason"),
        ("* rule=POOL-4", "needs a reason"),
        ("* expire=2999-01-01 Why.", "'expire=' is none of"),
        ("* expires=1/2/2999 Why.", "expires takes a date"),
        ("* rule=A rule=B Why.", "given twice"),
        ("* status=exact Why.", "status takes"),
        ("* matches=nothing Why.", "no convention 'nothing'"),
        ("max_pool2d/\u200b* Why.", "not printable ASCII"),
        ("* It sums in half.", "begins with the bullet '*'"),
        ("* avg_pool2d/f16/* rule=POOL-6 Why.", "begins with the bullet '*'"),
        ("- max_pool2d/* Why.", "begins with the bullet '-'"),
        ("1. max_pool2d/* Why.", "begins with the bullet '1.'"),
        ("*/* avg_pool2d/* Why.", "'avg_pool2d/*' is a second pattern"),
        ("*/* Bug 12. expires=2001-02-03", "'expires=2001-02-03' is in the reason"),
        ("*/* expires: 2001-02-03 Why.", "is in the reason"),
        ("*/* Why. # Expires 2001-02-03", "is in the reason"),
        ("*/* [rule=POOL-9] Why.", "'rule=POOL-9]' is in the reason"),
        ("*/* status: crash Why.", "is in the reason"),
        ("*/* port: odd Why.", "is in the reason"),
        ("format 2", "format '2'"),
        ("* Why.".encode("utf-16"), "not UTF-8"),
        (b"#" * 2**21, "larger than 1 MiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_cause(run, text, cause):
    assert cause in run(text).complaint()


def test_a_missing_file_is_refused():
    assert "cannot read absent" in karat("run", "reference", FOUR, "--waivers=absent").complaint()


def test_text_from_the_file_stays_text(run):
    assert "'*\\x1b[31m'" in run("*\033[31m Why.").complaint()
    assert "\033" not in run("* expires=2001-02-03 Why\033[31m.").out


def test_the_manuals_file_is_valid(run):
    section = Path("docs/command.md").read_text().partition("\n## Waivers\n")[2]
    example = re.search(r"```\n(.*?)```", section, re.S)[1]
    assert len(run(example).report["waivers"]) == 2


def test_a_reason_may_speak_of_rules_and_statuses(run):
    assert run("*/* Against rule POOL-4, the port: it gives status=3 until it expires.").status == 0


# What the port can do in a placement: the status, and the waivers of which it needs all.
STEPS = {
    ".": ("exact", set()),
    "d": ("unsupported", set()),
    "w": ("fail", {"rule=POOL-4"}),
    "m": ("fail", {"rule=GEN-9"}),
    "M": ("fail", {"rule=GEN-9", "rule=POOL-4"}),
    "g": ("fail", {"status=fail"}),
    "c": ("crash", {"status=crash"}),
}
ORDER = ["unsupported", "exact", "fail", "crash"]


def status_of(steps, conditions):
    if not conditions:
        steps = re.match("[.dw]*.?", steps)[0]  # The other placements need not be run then.
    if "status=fail" in conditions:
        conditions = {*conditions, "rule=GEN-9", "rule=POOL-4"}
    left = [STEPS[step][0] for step in steps if STEPS[step][1] - set(conditions)]
    if not left and any(STEPS[step][1] for step in steps):
        return "waived"
    return max(left or [STEPS[step][0] for step in steps], key=ORDER.index)


@pytest.mark.parametrize(
    "conditions",
    [
        [],
        ["rule=GEN-9"],
        ["status=crash"],
        ["status=fail"],
        ["rule=GEN-9", "status=crash"],
        ["rule=GEN-9", "rule=POOL-4", "status=crash"],
    ],
    ids=str,
)
def test_a_case_is_waived_only_if_all_that_is_wrong_with_it_is(tmp_path, conditions):
    script = "".join(random.Random(len(conditions)).choices(list(STEPS), k=3000))
    (tmp_path / "known").write_text("".join(f"*/* {each} Why.\n" for each in conditions))
    cases = "--filter=max_pool2d/f32/nchw/2x3x4x*/k2x2s2x2/bell"
    words = [cases, "--exclude=*x1/*", "--no-diagnosis", f"--waivers={tmp_path}/known"]
    done = karat("run", PORT, *words, SCRIPT=script, ODDITY="no_plan")
    widths = [int(case["id"].split("/")[3].split("x")[3]) for case in done.cases]
    assert len(widths) > 30
    assert [case["status"] for case in done.cases] == [
        status_of(script[3 * width :][:3], conditions) for width in widths
    ]


def test_an_index_needs_a_waiver_only_where_its_value_is_right(run):
    done = run("*/* rule=POOL-4 Why.", "wrong_index")
    assert (done.status, done.findings[0]["rule"]) == (1, "POOL-5")
    assert run("*/* rule=POOL-4 Why.", "wrong_index wrong_value").status == 0


def test_a_waived_crash_leaves_the_wrong_values_to_be_found(run):
    case = run("", "read_after wrong_value").cases[2]
    assert (case["status"], case["besides"][0]["rule"]) == ("crash", "POOL-4")
    done = run("*/* status=crash rule=GEN-3 Why.", "read_after wrong_value")
    assert (done.status, [each["rule"] for each in done.findings]) == (1, ["POOL-4"])
    assert done.report["waivers"][0]["state"] == "used"
