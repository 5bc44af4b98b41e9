"""A port behind a link that is slow, or that fails."""

import sys
from pathlib import Path

from conformance.tests.support import karat

PORT = Path("conformance/tests/libodd.so").absolute()
MANY = "--filter=max_pool2d/f32/nchw/2x3x*"


def through(state, mode, *words, **environment):
    launcher = f"--launcher={sys.executable} conformance/tests/relay.py {state} {mode}"
    return karat("run", PORT, MANY, launcher, *words, **environment)


def test_a_slow_link_costs_no_round_trip_a_case(tmp_path):
    done = through(tmp_path / "trips", "trips")
    assert (done.status, done.statuses) == (0, {"exact"})
    assert 0 < int((tmp_path / "trips").read_text()) < len(done.cases) / 10


def test_what_a_port_prints_stays_with_its_case_when_calls_are_sent_ahead():
    done = karat("run", PORT, MANY, ODDITY="print")
    sound = [case for case in done.cases if "POOL-4" in case["rules"]]
    printing = {case["id"] for case in sound if "hello" in case.get("printed", "")}
    victims = {case["id"] for case in sound if case["id"].split("/")[3].endswith("x6")}
    assert printing >= victims != set()
    # Some cases follow an earlier call of another width.
    assert all("after_" in each or "then_" in each for each in printing - victims)


def test_a_launcher_may_mix_standard_error_into_the_wire():
    done = karat("run", PORT, MANY, """--launcher=sh -c '"$@" 2>&1' sh""")
    assert (done.status, done.statuses) == (0, {"exact"})


def test_a_dropped_connection_is_made_again_and_fails_no_case(tmp_path):
    done = through(tmp_path / "state", "drop")
    assert done.cases == karat("run", PORT, MANY).cases
    assert (done.status, done.report["ports"][0]["lost_connections"]) == (0, 1)
    assert "the connection was lost" in done.out


def test_a_board_that_stays_away_loses_no_finished_result(tmp_path):
    done = through(tmp_path / "state", "gone")
    assert "cannot start it again" in done.complaint()
    assert "no route to host" in done.report["error"]
    assert (done.report["complete"], done.report["passed"]) == (False, False)
    assert len(done.cases) > 10
    assert done.cases == karat("run", PORT, MANY).cases[: len(done.cases)]


def test_a_port_that_dies_is_not_taken_for_a_dropped_connection():
    few = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"
    for oddity in ("crash", "abort", "exit"):
        done = karat("run", PORT, few, "--launcher=env", ODDITY=oddity)
        assert [case["status"] for case in done.cases] == ["exact", "exact", "crash", "exact"]
        assert done.report["ports"][0]["lost_connections"] == 0
