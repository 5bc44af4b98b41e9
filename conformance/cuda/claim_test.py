"""The manual says no more of the GPU than the committed reports show."""

from pathlib import Path

from conformance.cuda.claim import DIGEST, REPORTS, STAGES, claim


def write(folder, **changes):
    fields = {"kind": "device", "device": "A GPU", "date": "2030-01-02", "sources": "abc"}
    fields |= {"cases": "all"} | dict.fromkeys(STAGES, "passed after 1 s.") | changes
    (folder / "one").mkdir(exist_ok=True)
    lines = (f"{name:10} {value}\n" for name, value in fields.items())
    (folder / "one/summary.txt").write_text("".join(lines))
    return folder


def test_the_manual_has_the_current_claim():
    row = f"| Run on a device | {claim(REPORTS, DIGEST.read_text().strip())} |"
    assert row in Path("docs/ports.md").read_text().splitlines()


def test_a_report_goes_stale(tmp_path):
    assert claim(write(tmp_path), "abc") == "On A GPU, 2030-01-02: passed."
    assert "Stale" in claim(tmp_path, "abd")


def test_what_was_skipped_or_simulated_is_no_pass(tmp_path):
    assert "did not pass memcheck." in claim(write(tmp_path, memcheck="SKIPPED: no tool"), "abc")
    assert claim(write(tmp_path, kind="rehearsal"), "abc").startswith("None")
    assert claim(write(tmp_path, cases="sample"), "abc").startswith("None")
